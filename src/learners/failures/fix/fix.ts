import type { PartKind, Step } from '../../../calls/part.js'

/** What worked in place of a failed call. */
export interface Fix {
  /** It replaced the culprit, dropped it, added something, bounded the result, ran a step first, or put it another way. */
  kind: 'replace' | 'drop' | 'add' | 'bound' | 'before' | 'rewrite'
  /** What worked in place of the culprit, or before it: `python3`, `singer`, `LIMIT`, `bun install`. */
  use?: string
  /** What was left out. */
  drop?: string
  /** The argument of a JSON tool that was added, such as `limit`. */
  argument?: string
  /** The call that worked, without its values. */
  example: string
}

/** A fix as a call showed it. */
export interface SeenFix extends Fix {
  /** The evidence for it. It is offered from `FULL_SUPPORT` up, so a loose relation to the failure must be seen twice. */
  support: number
  /** The key of the part that it brings in, so that a rule against that part withdraws it. */
  key?: string
  /** The safeguard that it removes. Such a fix waits for a reviewer's approval. */
  risk?: string
  /** The call that showed it wrote, deleted or published something. */
  wrote?: boolean
}

/** A fix with its record. */
export interface KnownFix extends SeenFix {
  event: number
  worked: number
  failed: number
  approved?: boolean
}

export const FULL_SUPPORT = 1
export const HALF_SUPPORT = 0.5
/** Fixes conflict unless one has this many times the support of all the others together. */
const DOMINANCE = 3
const MAX_FIXES = 6
/** The parts that decide what a call acts on. */
const TARGETS = new Set<PartKind>(['table', 'column', 'function', 'path', 'operand', 'option', 'argument'])

/** Counts one more success of a fix. The best supported come first. */
export function withFix(fixes: readonly KnownFix[], seen: SeenFix, event: number): KnownFix[] {
  const known = fixes.find((fix) => isSameFix(fix, seen))
  const all = known
    ? fixes.with(fixes.indexOf(known), {
        ...known,
        ...seen,
        wrote: known.wrote || seen.wrote,
        event,
        support: known.support + seen.support,
        worked: known.worked + 1,
      })
    : [...fixes, { ...seen, event, worked: 1, failed: 0 }]
  return all.sort((a, b) => b.support - a.support).slice(0, MAX_FIXES)
}

/** Counts a failure against each fix that says to run one of these steps first. */
export function withFailedSteps(fixes: readonly KnownFix[], steps: readonly string[]): KnownFix[] {
  return fixes.map((fix) =>
    fix.kind === 'before' && fix.use && steps.includes(fix.use) ? { ...fix, failed: fix.failed + 1 } : fix,
  )
}

export function withApproval(fixes: readonly KnownFix[]): KnownFix[] {
  const leading = leadingFix(fixes)
  return fixes.map((fix) => (fix === leading ? { ...fix, approved: true } : fix))
}

/** The one fix that the evidence favours, whether or not it may be offered yet. */
function leadingFix(fixes: readonly KnownFix[]): KnownFix | undefined {
  const [best, ...others] = fixes.filter(({ worked, failed, support }) => worked > failed && support >= FULL_SUPPORT)
  const rivals = others.reduce((sum, { support }) => sum + support, 0)
  return best && best.support >= DOMINANCE * rivals ? best : undefined
}

/** The fix to tell an agent, if there is one. */
export function offeredFix(fixes: readonly KnownFix[]): KnownFix | undefined {
  const fix = leadingFix(fixes)
  return fix && (!fix.risk || fix.approved) ? fix : undefined
}

/** The leading fix, if it removes a safeguard and has not been approved. */
export function withheldFix(fixes: readonly KnownFix[]): (KnownFix & { risk: string }) | undefined {
  const fix = leadingFix(fixes)
  return fix?.risk && !fix.approved ? { ...fix, risk: fix.risk } : undefined
}

export function publicFix({ kind, use, drop, argument, example }: Fix): Fix {
  return { kind, ...(use && { use }), ...(drop && { drop }), ...(argument && { argument }), example }
}

/** A wrong guess costs a read one call, but can cost a write its data. `culprit` is the kind of part that is fixed. */
export function couldHarm({ kind, wrote }: KnownFix, culprit: PartKind, { destructive, writes }: Step): boolean {
  if ((!destructive && !writes) || kind === 'before' || culprit === 'program') return false
  return !wrote || (destructive === true && kind === 'replace' && TARGETS.has(culprit))
}

function isSameFix(a: SeenFix, b: SeenFix): boolean {
  const same = a.key && b.key ? a.key === b.key : a.use?.toLowerCase() === b.use?.toLowerCase()
  return a.kind === b.kind && a.risk === b.risk && a.argument === b.argument && same
}
