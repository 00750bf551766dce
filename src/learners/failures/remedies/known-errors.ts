// The errors that every language words in its own way, and that one remedy cures however they are worded. Pure.

import { digest } from '../../../events/digest.js'
import type { CauseName } from '../classify/causes.js'
import { type ErrorPattern, findMatches } from '../error-patterns/pattern.js'
import { SQL } from '../error-patterns/sql.js'

/** An error in Hardwon's own words, with a hash of the name that they leave out. */
interface Wording {
  text: string
  subject?: string
}

interface KnownError extends ErrorPattern {
  /** Nothing if the match does not say enough. */
  sign: (name: string, line: string) => Wording | undefined
}

const PORT =
  /(?:\bport[ =]['"]?|(?:localhost|\d\.\d{1,3}|\]|::1?|(?:to|at|tcp|REFUSED) `?[\w.-]{0,80}):|', )(\d{2,5})\b/
/** Every package has such a file, so its folders are part of its name. */
const ENTRY_FILE = /(?:[^/]+\/)?(?:(?:dist|build|lib|out|src)\/)?(?:index|main)\.\w+$/

const KNOWN_ERRORS: KnownError[] = [
  ...inSchema('no-table', 'a table does not exist'),
  ...inSchema('no-column', 'a column does not exist'),
  { cause: 'no-module', patterns: [/No module named §/], sign: anyName('a Python module cannot be found') },
  {
    cause: 'no-module',
    patterns: [/Cannot find (?:module|package) (?!['"](?:[./]|[A-Za-z]:))§/],
    sign: anyName('a JavaScript package cannot be found'),
  },
  {
    cause: 'transient',
    patterns: [/ECONNREFUSED|connection refused|Can't reach database server|Failed to connect to \S{1,80} port/i],
    sign: onPort((port) => `the connection to port ${port} is refused`),
  },
  {
    cause: 'lock',
    patterns: [/EADDRINUSE|address already in use|port (?:\d{2,5} )?is already (?:allocated|in use)/i],
    sign: onPort((port) => `port ${port} is already in use`),
  },
  {
    cause: 'unprepared',
    patterns: [/(?:Cannot|failed to) connect to the Docker (?:daemon|API)/i],
    sign: () => ({ text: 'the Docker daemon is not running' }),
  },
  {
    cause: 'unprepared',
    patterns: [
      /KeyError: (?='[A-Z][A-Z\d]{0,40}_[A-Z\d_]{1,80}')§/,
      /environment variable not found: §/i,
      /environment variable § (?:is )?(?:not set|required|missing)/i,
    ],
    sign: (name) => ({ text: `the variable ${name.replace(/\.$/, '')} is not set` }),
  },
  {
    cause: 'no-program',
    patterns: [/command not found: §/, /§: command not found/, /\bsh: \d{1,5}: §: not found/],
    sign: (name) => ({ text: `the command ${name} is not found` }),
  },
  {
    cause: 'no-path',
    patterns: [
      /No such file or directory(?::|, \w{1,10}| @ \w{1,20} -) §/i,
      /§: No such file or directory/i,
      /Cannot find module (?=['"]\/)§/,
    ],
    sign: (path) => ({ text: `the file ${fileName(path)} does not exist` }),
  },
]

/** The known errors that a text speaks of, the most telling first. */
export function* knownErrorsIn(text: string): Generator<Wording & { line: string }> {
  for (const known of KNOWN_ERRORS) {
    for (const { name = '', line } of findMatches(text, [known])) {
      const signed = known.sign(name, line)
      if (signed) yield { ...signed, line }
    }
  }
}

/** One step, such as a migration or an install, often cures these for every name. */
function anyName(text: string): KnownError['sign'] {
  return (name) => ({ text, subject: digest(name.toLowerCase()).slice(0, 8) })
}

/** Some databases name the schema or the table as well. */
function inSchema(cause: CauseName, text: string): KnownError[] {
  const sign: KnownError['sign'] = (name, line) => anyName(text)(name.replace(/\.$/, '').replace(/^.*\./, ''), line)
  return SQL.filter((pattern) => pattern.cause === cause).map((pattern) => ({ ...pattern, sign }))
}

/** The port says which service is meant, whatever the host is called. */
function onPort(describe: (port: string) => string): KnownError['sign'] {
  return (_name, line) => {
    const port = PORT.exec(line.replace(/\bPort\b/, 'port'))?.[1]
    return port ? { text: describe(port) } : undefined
  }
}

/** Without its folders, since one program gives a path from the root and another from where it runs. */
function fileName(given: string): string {
  const path = given.replaceAll('\\', '/').replace(/\/$/, '')
  return ENTRY_FILE.exec(path)?.[0] ?? path.slice(path.lastIndexOf('/') + 1)
}
