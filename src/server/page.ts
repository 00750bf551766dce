import { readFile } from 'node:fs/promises'
import type { Hono } from 'hono'
import { etag } from 'hono/etag'
import { HEADERS } from './errors.js'

/** The page loads only its own files, speaks only to this server, and has no way to turn text into markup. */
const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'font', 'connect'].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ')

const PAGE_HEADERS = {
  ...HEADERS,
  'cache-control': 'no-cache',
  'content-security-policy': POLICY,
  'cross-origin-opener-policy': 'same-origin',
  // With `no-referrer`, a browser may send `Origin: null`, which the server refuses.
  'referrer-policy': 'same-origin',
}

/** What the build puts in `dist/web`. No path is ever made from a request. */
const FILES = {
  'index.html': 'text/html; charset=utf-8',
  'main.js': 'text/javascript; charset=utf-8',
  'style.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
  'inter-latin-wght-normal.woff2': 'font/woff2',
}

/** Serves the review page. Its files hold no data, so they need no token. */
export function mountPage(app: Hono): void {
  for (const [name, type] of Object.entries(FILES)) {
    app.get(name === 'index.html' ? '/' : `/page/${name}`, etag(), async () => {
      const body = await readFile(new URL(`../web/${name}`, import.meta.url))
      return new Response(new Uint8Array(body), { headers: { ...PAGE_HEADERS, 'content-type': type } })
    })
  }
}
