// What is said to an agent about a call, and its wording.

import { identityOf, type PartKind } from '../../calls/part.js'
import { OMITTED } from '../../calls/structure.js'
import { eventId, type LedgerEvent } from '../../events/events.js'
import { HOLD_OPENING, NOTE_OPENING, whyHint } from '../../events/own-words.js'
import { CAUSES, type VerdictClass } from './classify/causes.js'
import type { Fix, Suggestion } from './fix/fix.js'
import { suggestsOverride } from './fix/safeguards.js'
import { MAX_STEPS_CHARS } from './fix/steps.js'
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
  schema: 'schema',
  insert: 'an insert into',
  route: 'the route',
  order: 'a call of',
}

/** The identities of these are hashes, or more than a reader needs. */
const KNOWN_BY_NAME: PartKind[] = ['shape', 'arguments', 'route']

/** `isConfidential` is for a call that reaches an application or a database, whose errors can hold anyone's data. */
export function holdAdvice(
  rule: Rule,
  { fix, names }: Suggestion,
  { isConfidential, isBorrowed }: { isConfidential: boolean; isBorrowed?: boolean },
): ActionableAdvice {
  const opening = `${HOLD_OPENING} ${describeClaim(rule, 'it')}. It failed ${timesOf(rule.failures)} ${isBorrowed ? 'on this machine' : 'here'}, last on ${rule.last.at.slice(0, 10)}`
  const wayForward = fix ? fixSentence(fix) : knownNames(names)
  const ending = `. ${wayForward && `${wayForward} `}Nothing ran. Repeating the call runs it anyway. ${whyHint(rule.id)}`
  const room = MAX_ADVICE_CHARS - opening.length - ending.length
  const message = opening + errorClause(rule, isConfidential, room) + ending
  return { action: 'hold', id: rule.id, message, ...(fix && { fix }) }
}

export function fixNote(rule: Rule, fix: Fix): ActionableAdvice {
  const history = rule.failures > 1 ? ', as seen here before' : ''
  return { ...note(rule.id, `${describeClaim(rule, 'this call')}${history}. ${fixSentence(fix)}`), fix }
}

/** The error is not quoted: the caller has its own, and the earlier one may hold another's data. */
export function remedyNote(id: string, fix: Fix, cures: number): ActionableAdvice {
  return { ...note(id, remedySentence(fix, cures)), fix }
}

export function remedySentence(fix: Fix, cures: number, error?: string): string {
  const subject = error ? `The error ${code(error, EXAMPLE_CHARS)}` : 'This error'
  return `${subject} has been cured here ${timesOf(cures)}. ${fixSentence(fix)}`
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
  if (part.kind === 'lookalike')
    return `a name like ${code(part.name, SUBJECT_CHARS / 2)}, which only resembles a known table or column, probably does not exist`
  if (part.kind === 'format')
    return `${code(part.owner ?? '', SUBJECT_CHARS / 2)} does not accept the format ${code(part.name, SUBJECT_CHARS / 2)}`
  if (part.kind === 'order' && cause === 'unread')
    return `${code(part.name, SUBJECT_CHARS)} refuses a file that the session has not read`
  if (part.kind === 'error') return `the error ${code(part.name, SUBJECT_CHARS)} comes up`
  if (part.kind === 'construct' && rule.family === 'shell') return `${part.name} ${CAUSES[cause].says}`
  const named = [identityOf(part), ...also.map((key) => key.slice(key.lastIndexOf(' ') + 1))].join(' with ')
  const subject =
    part.kind === 'call' ? wholeCall : code(KNOWN_BY_NAME.includes(part.kind) ? part.name : named, SUBJECT_CHARS)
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
      : code(use ?? drop ?? argument ?? '', kind === 'before' ? MAX_STEPS_CHARS : FIX_CHARS)
  return {
    replace: `${what} worked instead.`,
    drop: `It worked without ${what}.`,
    add: argument === OMITTED ? 'It worked with one more argument.' : `It worked with ${what}.`,
    quote: 'It worked with that word in quotes.',
    bound: `It worked with ${what}, which cuts the result short.`,
    before: `It worked after ${what}.`,
    similar: `${what} is a similar name that has worked here.`,
    table: `The table ${what} is known to have what was asked for.`,
    rewrite: `This worked in its place: ${code(example, EXAMPLE_CHARS)}.`,
  }[kind]
}

function knownNames(names: readonly string[] = []): string {
  const listed: string[] = []
  for (const name of names) if ([...listed, name].join(', ').length <= EXAMPLE_CHARS) listed.push(name)
  return listed.length > 0 ? `These have worked there: ${safeLine(listed.join(', '), EXAMPLE_CHARS)}.` : ''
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

export function timesOf(count: number): string {
  return count === 1 ? 'once' : `${count} times`
}

function roughly(amount: number): string {
  const rounded = Number(amount.toPrecision(2))
  if (rounded >= 1e6) return `${rounded / 1e6}M`
  return rounded >= 1e3 ? `${rounded / 1e3}k` : String(rounded)
}

/** Backticks quote a name in MySQL, so they are kept, inside a span that they cannot close. */
function code(text: string, limit: number): string {
  const line = safeLine(text.replace(/`+/g, '`'), limit)
  return line.includes('`') ? `\`\` ${line} \`\`` : `\`${line}\``
}

/** Stored text as one line with no control characters, since it goes to a model and often to a terminal. */
function safeLine(text: string, limit: number): string {
  const line = text.replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ')
  return line.length > limit ? `${line.slice(0, limit - 1)}…` : line
}
