import { CODES, QueryError } from './database.js'

/** Statements that would do nothing, or the wrong thing, since calls share no transaction or session. */
const UNSUPPORTED: [verbs: RegExp, reason: string][] = [
  [
    /^(?:begin|start|commit|end|rollback|abort|savepoint|release)$/,
    'a call is one statement, in a transaction of its own',
  ],
  [
    /^(?:set|reset|discard|prepare|deallocate|declare|listen|unlisten|load|attach|detach)$/,
    'nothing of a session lasts from one call to the next',
  ],
  [/^copy$/, 'rows are read with SELECT and written with INSERT'],
]

/** The first word of a statement, in lower case. PostgreSQL's comments nest and end at a CR too; SQLite's do neither. */
export function verbOf(sql: string, grammar: 'postgres' | 'sqlite'): string {
  const filler = grammar === 'postgres' ? /[\s;]+|--[^\r\n]*/y : /[\s;]+|--[^\n]*/y
  let at = 0
  for (;;) {
    filler.lastIndex = at
    if (filler.test(sql)) at = filler.lastIndex
    else if (sql.startsWith('/*', at)) at = endOfComment(sql, at, grammar === 'postgres')
    else return /^\w*/.exec(sql.slice(at, at + 20))?.[0].toLowerCase() ?? ''
  }
}

/** Refuses transaction control and session state by name, rather than report a success that has no effect. */
export function refuseUnsupportedVerb(verb: string): void {
  const reason = UNSUPPORTED.find(([verbs]) => verbs.test(verb))?.[1]
  if (reason) throw new QueryError(CODES.unsupported, `${verb.toUpperCase()} cannot run here: ${reason}.`)
}

function endOfComment(sql: string, start: number, nests: boolean): number {
  const mark = nests ? /\/\*|\*\//g : /\*\//g
  mark.lastIndex = start + 2
  for (let depth = 1; depth > 0; ) {
    const found = mark.exec(sql)
    if (!found) return sql.length
    depth += found[0] === '/*' ? 1 : -1
  }
  return mark.lastIndex
}
