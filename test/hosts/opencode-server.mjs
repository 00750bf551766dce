// Gives one prompt to OpenCode's server, as its terminal interface does, and stops it once the session stays idle.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'

const POLL_MS = 100
/** Time for the plugin to make the turn go on. */
const IDLE_POLLS = 15

const server = spawn('opencode', ['serve', '--port', '0'], { stdio: ['ignore', 'pipe', 'inherit'] })
try {
  let url
  while (!url) [url] = /http:\S+/.exec((await once(server.stdout, 'data')).join('')) ?? []
  const ask = async (path, body) => {
    const headers = { 'content-type': 'application/json' }
    return (await fetch(url + path, body && { method: 'POST', headers, body: JSON.stringify(body) })).json()
  }
  const { id } = await ask('/session', {})
  await ask(`/session/${id}/message`, { parts: [{ type: 'text', text: process.argv[2] }] })
  for (let idle = 0; idle < IDLE_POLLS; await sleep(POLL_MS)) idle = (await ask('/session/status'))[id] ? 0 : idle + 1
} finally {
  server.kill()
}
