import type { PartKind, Step } from '../../../calls/part.js'

export const FIX_KINDS = ['replace', 'drop', 'add', 'quote', 'bound', 'before', 'rewrite', 'similar', 'table'] as const

/** What worked in place of a failed call. */
export interface Fix {
  /**
   * It replaced the culprit, dropped it, added something, quoted it, bounded the result, ran steps first, or put it
   * another way. Other calls have shown the last two: a name like the missing one, and a table that has the columns.
   */
  kind: (typeof FIX_KINDS)[number]
  /** What worked in place of the culprit, or before it: `python3`, `singer`, `LIMIT`, `bun install && bun run build`. */
  use?: string
  /** What was left out. */
  drop?: string
  /** The argument of a JSON tool that was added, such as `limit`. */
  argument?: string
  /** The call that worked, without its values. */
  example: string
}

/** What is known that could stand in for a missing name. */
export interface Suggestion {
  /** One name that is clearly the closest. */
  fix?: Fix
  /** Failing that, the known tables or columns, the closest first. */
  names?: string[]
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
  /** The steps that `use` is made of, if they come first. */
  steps?: string[]
  /** It is one of several tools that do the same job, so another that worked is no rival. */
  interchangeable?: boolean
  /** Hashes of the first few tables or modules whose absence its steps have cured. Absent if they are good for any. */
  cured?: string[]
}

/** A fix as a comparison of two calls gives it. It is `loose`, and counts for half, if little ties it to the failure. */
export type FoundFix = Omit<SeenFix, 'example' | 'support'> & { loose?: boolean }

/** A fix with its record. */
export interface KnownFix extends SeenFix {
  event: number
  worked: number
  failed: number
  approved?: boolean
}

/** The `argument` of the fix for an edit that came before its file was read. */
export const A_READ = 'a read of the file'
const FULL_SUPPORT = 1
const HALF_SUPPORT = 0.5
/** Fixes conflict unless one has this many times the support of all the others together. */
const DOMINANCE = 3
const MAX_FIXES = 6
const MAX_CURED = 4
/** The parts that decide what a call acts on. */
const TARGETS = new Set<PartKind>(['table', 'column', 'function', 'path', 'operand', 'option', 'argument'])

export function seenFix({ loose, ...found }: FoundFix, example: string): SeenFix {
  return { ...found, example, support: loose ? HALF_SUPPORT : FULL_SUPPORT }
}

/** Counts one more success of a fix. The best supported come first. */
export function withFix(fixes: readonly KnownFix[], seen: SeenFix, event: number): KnownFix[] {
  const known = fixes.find((fix) => isSameFix(fix, seen))
  const all = known
    ? fixes.with(fixes.indexOf(known), {
        ...known,
        ...(keepsSteps(known, seen) ? {} : seen),
        wrote: known.wrote || seen.wrote,
        cured: known.cured && [...new Set([...known.cured, ...(seen.cured ?? [])])].slice(0, MAX_CURED),
        event,
        support: known.support + seen.support,
        worked: known.worked + 1,
      })
    : [...fixes, { ...seen, event, worked: 1, failed: 0 }]
  return all.sort((a, b) => b.support - a.support).slice(0, MAX_FIXES)
}

/** Counts a failure against each fix whose steps were all among these, in their order. */
export function withFailedSteps(fixes: readonly KnownFix[], done: readonly string[]): KnownFix[] {
  return fixes.map((fix) => (fix.steps && isWithin(fix.steps, done) ? { ...fix, failed: fix.failed + 1 } : fix))
}

export function withApproval(fixes: readonly KnownFix[]): KnownFix[] {
  const leading = leadingFix(fixes)
  return fixes.map((fix) => (fix === leading ? { ...fix, approved: true } : fix))
}

/** The one fix that the evidence favours, whether or not it may be offered yet. */
function leadingFix(fixes: readonly KnownFix[]): KnownFix | undefined {
  const [best, ...others] = fixes.filter(({ worked, failed, support }) => worked > failed && support >= FULL_SUPPORT)
  const rivals = best?.interchangeable ? 0 : others.reduce((sum, { support }) => sum + support, 0)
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
  if ((!destructive && !writes) || kind === 'before' || kind === 'quote' || culprit === 'program') return false
  return !wrote || (destructive === true && kind === 'replace' && TARGETS.has(culprit))
}

/** Of two runs of steps, the shorter has less that was done by the way. But one that is offered already stays whole. */
function keepsSteps({ steps, support }: KnownFix, seen: SeenFix): boolean {
  return !!steps && !!seen.steps && (support >= FULL_SUPPORT || steps.length <= seen.steps.length)
}

function isWithin(steps: readonly string[], others: readonly string[]): boolean {
  let at = 0
  for (const other of others) if (other === steps[at]) at++
  return at === steps.length
}

function isSameFix(a: SeenFix, b: SeenFix): boolean {
  if (a.steps && b.steps) return isWithin(a.steps, b.steps) || isWithin(b.steps, a.steps)
  const same = a.key && b.key ? a.key === b.key : a.use?.toLowerCase() === b.use?.toLowerCase()
  return a.kind === b.kind && a.risk === b.risk && a.argument === b.argument && same
}
