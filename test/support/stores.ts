// For the project `postgres`.
import { setTimeout as sleep } from 'node:timers/promises'
import pg from 'pg'
import { inject, onTestFinished } from 'vitest'
import { query } from './postgres.js'

/** The shared database, as a superuser. */
export const database = inject('postgres') as string

export const schemaOf = (store: string) => new URL(store).searchParams.get('schema') as string

/** Runs SQL in a store's schema. */
export const queryIn = (store: string, sql: string, values?: unknown[]) =>
  query(`${store}&options=-csearch_path%3D${schemaOf(store)}`, sql, values)

/** A transaction of someone else's in a store's schema, begun with this SQL. Returns the function that ends it. */
export async function holding(store: string, sql: string) {
  const client = new pg.Client(store)
  await client.connect()
  onTestFinished(() => client.end())
  await client.query(`set search_path = ${schemaOf(store)}; begin isolation level repeatable read; ${sql}`)
  return () => client.query('commit')
}

/** Runs PL/pgSQL for each event that is appended to a store: at once, or as its transaction commits. */
export const onAppend = (store: string, body: string, when: 'immediate' | 'deferred' = 'immediate') =>
  queryIn(
    store,
    `create sequence appends;
    create function on_append() returns trigger set search_path from current language plpgsql
      as $$ begin ${body}; return null; end $$;
    create constraint trigger on_append after insert on events initially ${when}
      for each row execute function on_append()`,
  )

/** Stops each transaction that appends an event that meets the condition, until the returned function is called. */
export async function stalling(store: string, condition: string) {
  const lock = `pg_advisory_xact_lock(hashtext('${schemaOf(store)}'))`
  await onAppend(store, `if ${condition} then perform ${lock}; end if`)
  return holding(store, `select ${lock}`)
}

/** The store, with connections that `waiters` can tell from other tests'. */
export const watched = (store: string) => `${store}&application_name=${schemaOf(store)}`

/** Waits until so many connections to a watched store wait for a lock. */
export async function waiters(store: string, count: number) {
  const sql = `select from pg_stat_activity where application_name = $1 and wait_event_type = 'Lock'`
  while ((await query(database, sql, [schemaOf(store)])).length < count) await sleep(10)
}
