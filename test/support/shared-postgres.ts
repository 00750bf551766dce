import type { TestProject } from 'vitest/node'
import { TEMPLATE } from './fresh-store.js'
import { query, startPostgres } from './postgres.js'

declare module 'vitest' {
  interface ProvidedContext {
    /** The URL of a database, in the project `postgres` alone. */
    postgres?: string
  }
}

/** Starts the one server on which each test gets a schema. */
export default async function setup(project: TestProject) {
  const server = await startPostgres({ settings: ['autovacuum=off', 'max_connections=300'] })
  // Where the server has ICU, the database sorts as a dictionary does, so that any reliance on its order shows.
  await query(
    server.url,
    `create database ${TEMPLATE} template template0 locale_provider icu icu_locale 'en-US'`,
  ).catch(() => query(server.url, `create database ${TEMPLATE}`))
  await query(server.url, `create database shared template ${TEMPLATE}`)
  project.provide('postgres', server.url.replace(/postgres$/, 'shared'))
  return () => server.stop()
}
