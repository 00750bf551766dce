import { InputError, withOptional } from '../events/errors.js'
import type { Database, OpenDatabase } from './database.js'

/** A driver loads only when its scheme is asked for. */
const DATABASES: [scheme: RegExp, load: () => Promise<OpenDatabase>][] = [
  [/^postgres(?:ql)?:\/\//, async () => (await import('./postgres/index.js')).openPostgres],
  [
    /^mongodb(?:\+srv)?:\/\//,
    async () =>
      (await withOptional('MongoDB', 'mongodb@7 libpg-query@18', () => import('./mongodb/index.js'))).openMongo,
  ],
  [/^sqlite:/, async () => (await import('./sqlite/index.js')).openSqlite],
]

/** The database at a URL. No error repeats the URL, which may hold a password. */
export async function openDatabase(url: string, write: boolean): Promise<Database> {
  const load = typeof url === 'string' && DATABASES.find(([scheme]) => scheme.test(url))?.[1]
  if (!load) throw new InputError('A database URL starts with postgres://, mongodb:// or sqlite:.')
  return (await load())(url, write)
}
