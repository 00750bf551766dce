import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { onTestFinished } from 'vitest'
import { type ServeOptions, serve } from '../../src/server/index.js'
import { built } from './cli.js'
import { scratch } from './memory.js'

/** Sends JSON with a token, and gives the status and the parsed answer. */
export function clientOf(url: string, token: string | undefined) {
  const send = async (method: string, path: string, body?: unknown) => {
    const response = await fetch(url + path, {
      method,
      headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
      body: body === undefined ? undefined : JSON.stringify(body),
    })
    const isJson = response.headers.get('content-type') === 'application/json'
    // biome-ignore lint/suspicious/noExplicitAny: tests look into answers of every shape
    return { status: response.status, body: (isJson ? await response.json() : await response.body?.cancel()) as any }
  }
  const ok = async (method: string, path: string, body?: unknown) => {
    const answer = await send(method, path, body)
    if (answer.status !== 200) throw new Error(`${method} ${path}: ${answer.status} ${answer.body?.error?.message}`)
    return answer.body
  }
  return {
    url,
    token,
    send,
    get: (path: string) => ok('GET', path),
    post: (path: string, body: unknown = {}) => ok('POST', path, body),
  }
}

/** A server in this process, closed after the test. `issue` gives a client with a new token. */
export async function startServer(options: ServeOptions = {}) {
  const server = await serve({ store: ':memory:', scope: 'test', port: 0, ...options })
  onTestFinished(() => server.close())
  const owner = clientOf(server.url, server.token)
  const issue = async (request: object) => clientOf(server.url, (await owner.post('/v1/tokens', request)).token)
  return { ...server, owner, issue }
}

/** `hardwon serve` as a process of its own, killed after the test. */
export async function spawnServer(args: string[]) {
  const home = scratch()
  const child = spawn(process.execPath, [built('cli/bin.cjs'), 'serve', '--json', ...args], {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home },
  })
  const exited = once(child, 'exit')
  onTestFinished(() => void child.kill('SIGKILL'))
  let stderr = ''
  child.stderr.on('data', (chunk) => (stderr += chunk))
  const [line] = await Promise.race([
    once(createInterface(child.stdout), 'line'),
    exited.then(() => Promise.reject(new Error(stderr))),
  ])
  const { url, token } = JSON.parse(line)
  return { url, token, child, exited, owner: clientOf(url, token), stderr: () => stderr }
}
