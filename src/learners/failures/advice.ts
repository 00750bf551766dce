import type { Step } from '../../calls/part.js'
import { eventId } from '../../events/events.js'
import type { ScopeStore } from '../../store/scope-store.js'
import type { Assessment } from './analyse.js'
import { isPassing } from './causes.js'
import { type Fix, type KnownFix, offeredFix, publicFix } from './fix/fix.js'
import { isLive, type Rule } from './rules/rule.js'
import { fixNote, limitNote, passingNote } from './wording.js'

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

/** The parts that decide what a call acts on. */
const TARGETS = new Set(['table', 'column', 'function', 'path', 'operand', 'option', 'argument'])

export const PASS: Advice = Object.freeze({ action: 'pass' })

export function spoken(action: ActionableAdvice['action'], id: string, message: string, fix?: Fix): ActionableAdvice {
  return fix ? { action, id, message, fix } : { action, id, message }
}

/** What to show beside a result that has just been recorded. */
export async function adviseAfter(data: ScopeStore, { event, judgement, lesson }: Assessment): Promise<Advice> {
  const verdict = judgement.class
  if (isPassing(verdict)) return spoken('note', eventId(event), passingNote(verdict, eventId(event)))
  // An agent that guards a step against failure expects it.
  if (!lesson || lesson.subject.step?.role === 'incidental') return PASS
  const rule = await data.rules.get<Rule>(lesson.rule)
  if (!rule || rule.muted) return PASS
  const fix = await standingFix(data, rule, lesson.subject.step)
  if (fix) return spoken('note', rule.id, fixNote(rule, fix), fix)
  return verdict === 'timeout' || verdict === 'translation_refusal' ? spoken('note', rule.id, limitNote(rule)) : PASS
}

/** The rule's fix, unless what it brings in has since failed too, or following it could do harm in this step. */
export async function standingFix(data: ScopeStore, rule: Rule, step?: Step): Promise<Fix | undefined> {
  const fix = offeredFix(rule.fixes)
  if (fix && step && couldHarm(rule, fix, step)) return undefined
  const against = fix?.key ? await data.rules.about<Rule>([fix.key]) : []
  return fix && !against.some((other) => isLive(other) && other.machine === rule.machine) ? publicFix(fix) : undefined
}

/** A wrong guess costs a read one call. It can cost a write its data. */
function couldHarm({ part }: Rule, { kind, wrote }: KnownFix, { destructive: drastic, writes }: Step): boolean {
  if ((!drastic && !writes) || kind === 'before' || part.kind === 'program') return false
  return !wrote || (drastic === true && kind === 'replace' && TARGETS.has(part.kind))
}
