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
  /** How much one sighting counts for. A loose relation to the failure has to be seen twice. */
  support: number
  /** The key of the part that it brings in, so that a rule against that part withdraws it. */
  key?: string
  /** The safeguard that it removes. Such a fix waits for the owner's approval. */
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

export const SURE = 1
export const LOOSE = 0.5
/** Fixes conflict unless one has this many times the support of all the others together. */
const DOMINANCE = 3
const MAX_FIXES = 6

export function addFix(fixes: KnownFix[], seen: SeenFix, event: number): void {
  const known = fixes.find((fix) => isSameFix(fix, seen))
  if (known)
    Object.assign(known, {
      ...seen,
      wrote: known.wrote || seen.wrote,
      event,
      support: known.support + seen.support,
      worked: known.worked + 1,
    })
  else fixes.push({ ...seen, event, worked: 1, failed: 0 })
  fixes.sort((a, b) => b.support - a.support).splice(MAX_FIXES)
}

/** The one fix that the evidence favours, whether or not it may be offered yet. */
export function leadingFix(fixes: readonly KnownFix[]): KnownFix | undefined {
  const [best, ...others] = fixes.filter(({ worked, failed, support }) => worked > failed && support >= SURE)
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

function isSameFix(a: SeenFix, b: SeenFix): boolean {
  const same = a.key && b.key ? a.key === b.key : a.use?.toLowerCase() === b.use?.toLowerCase()
  return a.kind === b.kind && a.risk === b.risk && a.argument === b.argument && same
}
