// The thread that `readAhead` starts. It sends one batch for each message that it gets.
import { on } from 'node:events'
import { type MessagePort, parentPort, workerData } from 'node:worker_threads'
import { InputError } from '../../../events/errors.js'
import type { Report } from './ahead.js'
import { readInTurn } from './in-turn.js'

const port = parentPort as MessagePort
const requests = on(port, 'message')
const report = (message: Report): void => port.postMessage(message)

try {
  for await (const delivery of readInTurn(workerData)) {
    await requests.next()
    report(delivery)
  }
  report({ refusal: undefined })
} catch (error) {
  // An error's class does not cross between threads.
  if (!(error instanceof InputError)) throw error
  report({ refusal: error.message })
}
