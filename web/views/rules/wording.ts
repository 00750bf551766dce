import type { Fix, Rule } from '../../api/types.js'
import type { Tone } from '../../ui/layout.js'

export const STATUSES: Record<Rule['status'], { tone: Tone; effect: string }> = {
  active: { tone: 'good', effect: 'It holds calls that match.' },
  watching: { tone: 'warn', effect: 'It is still scored, but holds no call in a new session.' },
  retired: { tone: 'plain', effect: 'It says nothing unless the failure comes back.' },
}

const LEADS: Record<Fix['kind'], string> = {
  replace: 'Use',
  drop: 'Drop',
  add: 'Add',
  bound: 'Bound it with',
  before: 'First',
  rewrite: 'Write it as',
}

/** A fix in a few words, with backticks around its code. */
export function shortFix({ kind, use, drop, argument, example }: Fix): string {
  if (kind === 'before' && use === undefined) return `First: ${argument}`
  const code = kind === 'rewrite' ? example : (use ?? drop ?? argument ?? '')
  return `${LEADS[kind]} \`${code.replaceAll('`', "'").replace(/\s+/g, ' ')}\``
}
