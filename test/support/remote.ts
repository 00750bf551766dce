import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { onTestFinished, vi } from 'vitest'
import type { OpenOptions } from '../../src/index.js'
import { openMemory, scratch } from './memory.js'

/** So long that a busy machine is never taken for an absent server. */
export const PATIENT = { HARDWON_TIMEOUT_MS: '60000' }

/** Gives this process an empty home for one test, and gathers its warnings. */
export function clientHome(env: Record<string, string> = {}) {
  const home = scratch()
  const settings = { HOME: home, XDG_DATA_HOME: '', HARDWON_TOKEN: '', ...PATIENT, ...env }
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(name, value)
  const warnings: string[] = []
  const spy = vi.spyOn(process, 'emitWarning').mockImplementation((warning) => void warnings.push(String(warning)))
  onTestFinished(() => {
    vi.unstubAllEnvs()
    spy.mockRestore()
  })
  return { home, warnings, spooled: () => spooledIn(home) }
}

export const openRemote = ({ url, token }: { url: string; token?: string }, options: OpenOptions = {}) =>
  openMemory({ store: url, token, ...options })

export const filesUnder = (folder: string) =>
  existsSync(folder)
    ? readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name))
        .sort()
    : []

/** The reports that wait in a user's spools, oldest first. */
export const spooledIn = (home: string) =>
  filesUnder(join(home, '.local/share/hardwon/servers'))
    .filter((file) => /spool.\d+_.*\.json$/.test(file))
    .map((file) => JSON.parse(readFileSync(file, 'utf8')))

/** Answers in the server's place, or with `pass` lets the request through, or with `lose` drops the server's answer. */
type Meddler = (request: { path: string; body: string }, response: ServerResponse) => unknown

/** A reverse proxy in front of a real server, under the prefix `/team`, that notes all that it is sent. */
export async function frontOf(target: string) {
  const front = { url: '', heard: [] as string[], meddle: (() => 'pass') as Meddler }
  const server = createServer(async (request, response) => {
    const path = (request.url ?? '').replace(/^\/team/, '')
    const body = (await buffer(request).catch(() => '')).toString()
    front.heard.push(`${request.url} ${body}`)
    const choice = front.meddle({ path, body }, response)
    if (choice !== 'pass' && choice !== 'lose') return
    const headers = { authorization: request.headers.authorization ?? '' }
    const answer = await fetch(target + path, { method: request.method, headers, body: body || undefined })
    const text = await answer.text()
    if (choice === 'lose') response.destroy()
    else response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') ?? '' }).end(text)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  front.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/team`
  return front
}

export const answering =
  (status: number, body = '', headers = {}): Meddler =>
  (_request, response) =>
    response.writeHead(status, headers).end(body)

export const passing: Meddler = () => 'pass'
