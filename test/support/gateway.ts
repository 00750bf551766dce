import { join } from 'node:path'
import pg from 'pg'
import { onTestFinished } from 'vitest'
import type { Memory } from '../../src/index.js'
import type { GatewayOptions } from '../../src/sql/index.js'
import { Database } from '../../src/store/sqlite/driver.js'
import { built } from './cli.js'
import { scratch } from './memory.js'

/** A gateway that is closed after the test. It comes from the build, since SQLite's child process runs JavaScript. */
export async function gatewayTo(url: string | pg.Pool, options: GatewayOptions = {}, memory?: Memory) {
  const { openGateway }: typeof import('../../src/sql/index.js') = await import(built('sql/index.js'))
  const gateway = await openGateway(memory, url, options)
  onTestFinished(() => gateway.close())
  return gateway
}

/** A SQLite file made by `script`, with a connection of its own. */
export function sqliteWith(script: string) {
  const file = join(scratch(), 'app data.db')
  const database = new Database(file, { timeoutMs: 0 }).exec(script)
  onTestFinished(() => void database.close())
  return { file, url: `sqlite:${file}`, database, exec: async (sql: string) => void database.exec(sql) }
}

/** A bare connection that is closed after the test. */
export async function connectTo(url: string) {
  const client = new pg.Client(url).on('error', () => {})
  await client.connect()
  onTestFinished(() => client.end())
  return client
}

/** An application's pool, which is ended after the test. */
export function poolOf(url: string, config: pg.PoolConfig = {}) {
  const pool = new pg.Pool({ connectionString: url, max: 1, ...config })
  onTestFinished(() => pool.end())
  return pool
}

let databases = 0

/** A new database on a PostgreSQL server, made by `script`. */
export async function postgresWith(serverUrl: string, script: string) {
  const name = `app${databases++}`
  await (await connectTo(serverUrl)).query(`CREATE DATABASE ${name}`)
  const url = new URL(name, serverUrl).href
  const client = await connectTo(url)
  await client.query(script)
  return {
    url,
    client,
    exec: async (sql: string) => void (await client.query(sql)),
    value: async (sql: string) => Object.values((await client.query(sql)).rows[0] ?? {})[0],
  }
}

/** For `expect.poll` and `vi.waitFor`, on a machine that may be busy. */
export const PATIENTLY = { timeout: 30_000, interval: 5 }
