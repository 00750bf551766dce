// What is said to an agent about a call, and its wording.

import { identityOf, type PartKind } from '../../calls/part.js'
import { eventId, type LedgerEvent } from '../../events/events.js'
import { HOLD_OPENING, NOTE_OPENING, whyHint } from '../../events/own-words.js'
import { CAUSES, type VerdictClass } from './classify/causes.js'
import type { Fix } from './fix/fix.js'
import { suggestsOverride } from './fix/safeguards.js'
import type { Rule } from './rules/rule.js'

/** What Hardwon has to say about a call: nearly always nothing. */
export type Advice = { action: 'pass' } | ActionableAdvice

export interface ActionableAdvice {
  /** A `hold` means that the call should not run; a `note` is shown beside its result. */
  action: 'note' | 'hold'
  /** For `why`. */
  id: string
  message: string
  fix?: Fix
}

export const PASS: Advice = Object.freeze({ action: 'pass' })

/** Short enough to be read at the moment of the call. */
const MAX_ADVICE_CHARS = 500
/** With these bounds the longest message fits, so that its last sentences and the id are never cut off. */
const SUBJECT_CHARS = 80
const FIX_CHARS = 80
const EXAMPLE_CHARS = 160
const MIN_ERROR_CHARS = 24

const NOUNS: Partial<Record<PartKind, string>> = {
  table: 'table',
  column: 'column',
  function: 'function',
  module: 'module',
  tool: 'tool',
  whole: 'a whole read of',
  edit: 'an edit of',
  shape: 'a query like',
  scan: 'an unbounded read of',
}

/** `confidential` is for a call that reaches an application or a database, whose errors can hold anyone's data. */
export function holdAdvice(rule: Rule, fix: Fix | undefined, confidential: boolean): ActionableAdvice {
  const times = rule.failures === 1 ? 'once' : `${rule.failures} times`
  const opening = `${HOLD_OPENING} ${describeClaim(rule, 'it')}. It failed ${times} here, last on ${rule.last.at.slice(0, 10)}`
  const ending = `. ${fix ? `${fixSentence(fix)} ` : ''}Nothing ran. Repeating the call runs it anyway. ${whyHint(rule.id)}`
  const room = MAX_ADVICE_CHARS - opening.length - ending.length
  const message = opening + errorClause(rule, confidential, room) + ending
  return { action: 'hold', id: rule.id, message, ...(fix && { fix }) }
}

export function fixNote(rule: Rule, fix: Fix): ActionableAdvice {
  return { ...note(rule.id, `${describeClaim(rule, 'this call')}, as seen here before. ${fixSentence(fix)}`), fix }
}

/** For a limit with no known workaround. */
export function limitNote(rule: Rule): ActionableAdvice {
  const advice = 'No way round it is known. If there is none, report the limit rather than a partial answer.'
  return note(rule.id, `${describeClaim(rule, 'this call')}. ${advice}`)
}

export function transientNote(verdict: VerdictClass, event: LedgerEvent): ActionableAdvice {
  const what = verdict === 'lock' ? 'Something else holds a lock' : 'This looks like a passing fault'
  return note(
    eventId(event),
    verdict === 'deadlock'
      ? 'A deadlock stopped this call. The call itself is not at fault, and usually works if it is run again unchanged.'
      : `${what}. The call itself is not at fault, and may work unchanged later. If it does not, report that rather than a partial answer.`,
  )
}

/** What a rule claims, as a sentence without its full stop. `wholeCall` names the subject of a rule about a whole call. */
export function describeClaim(rule: Rule, wholeCall = code(rule.part.name, SUBJECT_CHARS)): string {
  const { part, cause, also = [], unless = [] } = rule
  // This part stands for one tool reading any folder, so its identity is the tool's name.
  if (part.kind === 'folder') return `${code(identityOf(part), SUBJECT_CHARS)} cannot read a folder`
  const named = [identityOf(part), ...also.map((key) => key.slice(key.lastIndexOf(' ') + 1))].join(' with ')
  const subject = part.kind === 'call' ? wholeCall : code(part.kind === 'shape' ? part.name : named, SUBJECT_CHARS)
  const without = unless.map((key) => ` without ${code(key.slice(key.lastIndexOf(' ') + 1), MIN_ERROR_CHARS)}`).join('')
  const says =
    part.kind === 'call' && CAUSES[cause].blames.length > 0 && cause !== 'timeout' ? 'fails' : CAUSES[cause].says
  const rows = Math.max(0, ...Object.values(rule.last.basis ?? {}).map((resource) => resource.rows ?? 0))
  const size = cause === 'timeout' && rows > 0 && `at about ${roughly(rows)} rows`
  return [NOUNS[part.kind], subject + without, says, size].filter(Boolean).join(' ')
}

/** What worked, as a sentence. */
export function fixSentence({ kind, use, drop, argument, example }: Fix): string {
  const what =
    use === undefined && kind === 'before'
      ? safeLine(argument ?? '', FIX_CHARS)
      : code(use ?? drop ?? argument ?? '', FIX_CHARS)
  return {
    replace: `${what} worked instead.`,
    drop: `It worked without ${what}.`,
    add: `It worked with ${what}.`,
    bound: `It worked with ${what}, which cuts the result short.`,
    before: `It worked after ${what}.`,
    rewrite: `This worked in its place: ${code(example, EXAMPLE_CHARS)}.`,
  }[kind]
}

function errorClause({ last }: Rule, confidential: boolean, room: number): string {
  if (confidential || last.confidential) {
    const clause = last.code ? `, with the code ${last.code}` : ''
    return clause.length <= room ? clause : ''
  }
  const chars = room - ': ""'.length
  const isQuotable = last.error && chars >= MIN_ERROR_CHARS && !suggestsOverride(last.error)
  return isQuotable ? `: "${safeLine(last.error, chars)}"` : ''
}

function note(id: string, text: string): ActionableAdvice {
  return { action: 'note', id, message: `${NOTE_OPENING} ${text} ${whyHint(id)}` }
}

function roughly(amount: number): string {
  const rounded = Number(amount.toPrecision(2))
  if (rounded >= 1e6) return `${rounded / 1e6}M`
  return rounded >= 1e3 ? `${rounded / 1e3}k` : String(rounded)
}

function code(text: string, limit: number): string {
  return `\`${safeLine(text.replaceAll('`', "'"), limit)}\``
}

/** Stored text as one line with no control characters, since it goes to a model and often to a terminal. */
function safeLine(text: string, limit: number): string {
  const line = text.replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ')
  return line.length > limit ? `${line.slice(0, limit - 1)}…` : line
}
