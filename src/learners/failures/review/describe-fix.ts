import type { Fix } from '../fix/fix.js'

const LEADS: Record<Fix['kind'], string> = {
  replace: 'use',
  similar: 'try',
  table: 'try',
  quote: 'quote it',
  drop: 'drop',
  add: 'add',
  bound: 'bound it with',
  before: 'first',
  rewrite: 'write it as',
}

/** A fix in a few words, as every list shows it and a search finds it. `mark` sets its code apart. */
export function describeFix({ kind, use, drop, argument, example }: Fix, mark: (code: string) => string): string {
  if (kind === 'quote') return LEADS.quote
  if (kind === 'before' && use === undefined) return `${LEADS.before} ${argument}`
  return `${LEADS[kind]} ${mark(kind === 'rewrite' ? example : (use ?? drop ?? argument ?? ''))}`
}
