import { randomBytes } from 'node:crypto'

/** The URL of a store that does not exist yet, in a schema of its own in a PostgreSQL database. */
export const freshStore = (url: string) => `${url}?schema=test_${randomBytes(8).toString('hex')}`
