import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { parseObject } from '../../transcripts/json/parse.js'
import { type JsonObject, objectOf, objectsOf } from '../../transcripts/json/values.js'
import type { Places } from '../host.js'

/** A first start sets up Codex's own state, which is slow on a busy machine. */
const PATIENCE_MS = 20_000
const [GREETING, QUESTION] = [1, 2]

/** Asks Codex itself which hooks it sees in the project, and how it trusts each. Nothing if it cannot be asked. */
export async function listHooks({ project, env }: Places): Promise<JsonObject[] | undefined> {
  const server = spawn('codex', ['app-server'], { env, stdio: ['pipe', 'pipe', 'ignore'], timeout: PATIENCE_MS })
  const ended = once(server, 'exit').catch(() => {})
  const lines = createInterface({ input: server.stdout })
  const send = (message: object): boolean => server.stdin.write(`${JSON.stringify(message)}\n`)
  server.stdin.on('error', () => {})
  void ended.then(() => lines.close())
  try {
    send({ id: GREETING, method: 'initialize', params: { clientInfo: { name: 'hardwon', version: '1' } } })
    for await (const line of lines) {
      const { id, result } = parseObject(line) ?? {}
      if (id === QUESTION) {
        return result ? objectsOf(objectOf(result).data).flatMap(({ hooks }) => objectsOf(hooks)) : undefined
      }
      if (id !== GREETING) continue
      send({ method: 'initialized' })
      send({ id: QUESTION, method: 'hooks/list', params: { cwds: [project] } })
    }
    return undefined
  } finally {
    server.stdin.end()
    server.kill()
    await ended
  }
}
