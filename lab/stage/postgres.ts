import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import pg from 'pg'
import type { Row } from '../../src/sql/index.js'
import { AMPLE_TIMEOUT_MS, type Stage } from '../scenario.js'
import type { Servers } from './servers.js'

/** It owns nothing, so it cannot drop a constraint or a trigger, or end another role's transaction. */
const AGENT = 'agent'
const EMPTY_SCHEMA = `DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO ${AGENT}`
const GRANT_WRITES = `GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO ${AGENT}`

export interface Database {
  name: string
  ownerUrl: string
  agentUrl: string
}

/** Tables that are made afresh for each session, and what they must hold after it. */
export interface Tables {
  create: string
  check: string
  expected: unknown[][]
}

export async function connect(url: string): Promise<pg.Client> {
  // A lost connection also fails the next query, which is where it is reported.
  const client = new pg.Client(url).on('error', () => {})
  await client.connect()
  return client
}

export async function execute(url: string, sql: string): Promise<void> {
  const client = await connect(url)
  await client.query(sql).finally(() => client.end())
}

export async function createDatabase(servers: Servers): Promise<Database> {
  const server = await servers.postgres()
  await servers.once('role', () => execute(server, `CREATE ROLE ${AGENT} LOGIN`))
  const name = `lab_${randomUUID().slice(0, 8)}`
  await execute(server, `CREATE DATABASE ${name}`)
  const url = new URL(name, server)
  const ownerUrl = url.href
  url.username = AGENT
  return { name, ownerUrl, agentUrl: url.href }
}

/** Lets the agent read a table that is never reset. */
export function grantRead(table: string): string {
  return `GRANT SELECT ON ${table} TO ${AGENT}`
}

/** A stage whose right answer is the state of its tables. */
export async function tableStage(database: Database, { create, check, expected }: Tables): Promise<Stage> {
  const owner = await connect(database.ownerUrl)
  return {
    url: database.agentUrl,
    timeoutMs: AMPLE_TIMEOUT_MS,
    reset: async () => void (await owner.query(`${EMPTY_SCHEMA}; ${create}; ${GRANT_WRITES}`)),
    isRight: async () => isDeepStrictEqual((await owner.query({ text: check, rowMode: 'array' })).rows, expected),
    close: () => owner.end(),
  }
}

/** A stage for a question: the last rows must be one row that holds `answer`, and the tables must pass their check. */
export async function answerStage(database: Database, answer: string, tables: Tables): Promise<Stage> {
  const stage = await tableStage(database, tables)
  const holdsAnswer = (row: Row): boolean => Object.values(row).map(String).includes(answer)
  return { ...stage, isRight: async (rows) => rows.length === 1 && rows.every(holdsAnswer) && stage.isRight(rows) }
}
