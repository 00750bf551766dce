import type { Hono } from 'hono'

export function mountPage(_app: Hono): void {}
