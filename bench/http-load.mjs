// A load of keep-alive connections, each with one request in flight. It writes ready-made bytes to bare sockets: an HTTP
// client would be slower than an empty route, and so would flatter whatever is compared with one.
import { connect } from 'node:net'

const END_OF_HEAD = Buffer.from('\r\n\r\n')

export function requestOf(url, path, token, body) {
  const head = [`${body ? 'POST' : 'GET'} ${path} HTTP/1.1`, `host: ${new URL(url).host}`]
  if (token) head.push(`authorization: Bearer ${token}`)
  if (body) head.push('content-type: application/json', `content-length: ${Buffer.byteLength(body)}`)
  return Buffer.from(`${head.join('\r\n')}\r\n\r\n${body ?? ''}`)
}

/** Sends what `next` gives for `ms`, and returns each request's milliseconds and the rate. Any answer but 200 fails it. */
export async function load(url, next, { connections, ms }) {
  const { hostname: host, port } = new URL(url)
  const times = []
  const started = performance.now()
  const client = () =>
    new Promise((resolve, reject) => {
      const socket = connect({ host, port: Number(port), noDelay: true })
      let [sentAt, held] = [0, undefined]
      const send = () => {
        sentAt = performance.now()
        if (sentAt - started < ms) socket.write(next())
        else socket.end(resolve)
      }
      socket.on('connect', send).on('error', reject)
      socket.on('data', (chunk) => {
        held = held ? Buffer.concat([held, chunk]) : chunk
        const head = held.latin1Slice(0, Math.max(0, held.indexOf(END_OF_HEAD)))
        const length = Number(/content-length: (\d+)/i.exec(head)?.[1])
        if (!head || held.length < head.length + END_OF_HEAD.length + length) return
        if (!head.startsWith('HTTP/1.1 200') || Number.isNaN(length)) return socket.destroy(new Error(String(held)))
        times.push(performance.now() - sentAt)
        held = undefined
        send()
      })
    })
  await Promise.all(Array.from({ length: connections }, client))
  return { times, perSecond: (1000 * times.length) / (performance.now() - started) }
}
