import { Worker } from 'node:worker_threads'
import type { QueryError } from '../query-error.js'
import { Connection } from './connection.js'
import type { Reply, Request } from './messages.js'

// The process that runs SQLite's statements. The driver cannot interrupt one, so the parent kills this instead.

const connection = new Connection()
const send = (reply: Reply): void => void process.send?.(reply)

process.on('message', (request: Request) => {
  try {
    send({ type: 'rows', rows: connection.run(request, () => send({ type: 'committing' })) })
  } catch (error) {
    const { code, message, reached } = error as QueryError
    send({ type: 'error', code, message, reached })
  }
})
process.on('disconnect', () => connection.close())
new Worker(new URL('./watchdog.js', import.meta.url), { workerData: Number(process.argv[2]) }).unref()
send({ type: 'ready' })
