import type { ParsedCall, PartKind } from '../../../calls/part.js'
import { reachesData } from '../../../calls/structure.js'

export type VerdictClass =
  | 'ok'
  | 'missing'
  | 'usage'
  | 'precondition'
  | 'constraint'
  | 'trigger'
  | 'permission'
  | 'translation_refusal'
  | 'timeout'
  | 'lock'
  | 'deadlock'
  | 'transient'
  | 'work'
  | 'declined'
  | 'unknown'

/** The chance that a rule's first prediction is right: in the session that saw it fail, and elsewhere. */
export interface Prior {
  near: number
  far: number
  /** How many outcomes it is worth against the record of its kind. */
  weight: number
}

/** A reason for failure, finer than its class. */
interface Cause {
  class: VerdictClass
  /** What is true of the culprit, to follow its name. */
  says: string
  /** The kinds of part that can be to blame, likeliest first. */
  blames: PartKind[]
  /** Where a new rule starts when a part is to blame, and when only the whole call is. */
  prior: Prior
  exactPrior: Prior
  /** The error need not name the culprit: the call has only one part that it could mean. */
  evident?: boolean
  /** A rule about the whole call ends at any change to the project's files. For a part, its `invalidatedBy` decides. */
  fragile?: boolean
}

const CERTAIN: Prior = { near: 0.97, far: 0.97, weight: 12 }
export const LIKELY: Prior = { near: 0.9, far: 0.86, weight: 12 }
/** Enough to hold a call only with a fix, or after right predictions. */
const PLAUSIBLE: Prior = { near: 0.75, far: 0.7, weight: 4 }
/** True for now, but gone after a restart or a step that no call shows. */
const SHORT_LIVED: Prior = { near: 0.88, far: 0.3, weight: 8 }
const VAGUE: Prior = { near: 0.5, far: 0.5, weight: 2 }
/** For an API's refusal in unknown words. It mostly lasts, but it takes a second refusal to hold a call. */
export const REFUSAL: Prior = { near: 0.75, far: 0.7, weight: 2 }
/** For what comes and goes: a path that has existed here before, a build's output, a record with an id. */
export const INTERMITTENT: Prior = { near: 0.7, far: 0.4, weight: 6 }

function cause(verdict: VerdictClass, says: string, blames: PartKind[], prior: Prior, more?: Partial<Cause>): Cause {
  return { class: verdict, says, blames, prior, exactPrior: VAGUE, ...more }
}

export const CAUSES = {
  'no-program': cause('missing', 'is not installed or not on PATH', ['program'], CERTAIN, { fragile: true }),
  'no-path': cause('missing', 'does not exist', ['path', 'operand', 'option'], LIKELY, {
    evident: true,
    fragile: true,
  }),
  'no-route': cause('missing', 'is not served', ['route'], LIKELY),
  'no-glob': cause('missing', 'matches no file', [], VAGUE, { fragile: true }),
  'no-script': cause('missing', 'is not defined', ['script', 'subcommand', 'operand'], CERTAIN, { fragile: true }),
  'no-module': cause('missing', 'cannot be imported', ['module', 'path'], LIKELY),
  'no-package': cause('missing', 'is not in the registry', ['operand'], LIKELY, { exactPrior: LIKELY }),
  'no-table': cause('missing', 'does not exist', ['table'], CERTAIN, { fragile: true, exactPrior: LIKELY }),
  'no-schema': cause('missing', 'does not exist', ['schema'], CERTAIN, { fragile: true, exactPrior: LIKELY }),
  'no-column': cause('missing', 'does not exist', ['column'], CERTAIN, { fragile: true, exactPrior: CERTAIN }),
  'no-function': cause('missing', 'does not exist', ['function'], CERTAIN, { fragile: true, exactPrior: CERTAIN }),
  'no-tool': cause('missing', 'is not available', ['tool'], SHORT_LIVED, { evident: true }),
  'no-match': cause('missing', 'does not fit the file', [], VAGUE, { fragile: true, exactPrior: PLAUSIBLE }),
  'not-found': cause('missing', 'was not found', ['argument', 'operand', 'option'], LIKELY, { fragile: true }),
  'bad-flag': cause('usage', 'is not accepted', ['flag'], CERTAIN, { exactPrior: PLAUSIBLE }),
  'bad-command': cause('usage', 'is not a command', ['subcommand', 'script', 'operand'], CERTAIN, {
    exactPrior: PLAUSIBLE,
  }),
  'bad-value': cause('usage', 'is not valid', ['option', 'argument', 'subcommand', 'operand'], LIKELY, {
    exactPrior: LIKELY,
  }),
  'bad-format': cause('usage', 'is not accepted', ['format'], LIKELY),
  'bad-field': cause('usage', 'is not accepted', ['field'], CERTAIN, { exactPrior: LIKELY }),
  'bad-type': cause('usage', 'has the wrong type', ['type'], CERTAIN, { exactPrior: LIKELY }),
  'field-required': cause('usage', 'is refused', ['tool'], LIKELY, { exactPrior: LIKELY }),
  'argument-required': cause('usage', 'lacks a required argument', ['arguments'], LIKELY, { exactPrior: LIKELY }),
  'is-folder': cause('usage', 'is a folder', ['folder', 'file', 'operand'], CERTAIN, { evident: true }),
  'too-large': cause('usage', 'is too large', ['whole', 'scan'], LIKELY, { evident: true, exactPrior: LIKELY }),
  syntax: cause('usage', 'is not valid syntax', ['construct'], LIKELY, { exactPrior: CERTAIN }),
  'shell-syntax': cause('usage', 'does not work in this shell', ['construct'], CERTAIN, { exactPrior: LIKELY }),
  'bare-pattern': cause('missing', 'is taken by this shell for files, and matches none', ['construct'], CERTAIN),
  misuse: cause('usage', 'is not valid', [], VAGUE, { exactPrior: LIKELY }),
  dependencies: cause('precondition', 'lacks a dependency', ['command'], PLAUSIBLE, { evident: true }),
  unread: cause('precondition', 'needs the file read first', ['order', 'edit'], SHORT_LIVED, { evident: true }),
  'out-of-order': cause('precondition', 'needs another call before it', ['order'], LIKELY, { evident: true }),
  'branch-state': cause('precondition', 'needs a step before it', [], VAGUE, {
    fragile: true,
    exactPrior: SHORT_LIVED,
  }),
  unprepared: cause('precondition', 'needs a step before it', [], VAGUE, { fragile: true, exactPrior: PLAUSIBLE }),
  'not-executable': cause('permission', 'is not executable', ['program'], LIKELY),
  denied: cause('permission', 'is not permitted', ['write'], LIKELY, { evident: true, exactPrior: LIKELY }),
  duplicate: cause('constraint', 'is already taken', ['value'], LIKELY, { exactPrior: LIKELY }),
  'column-required': cause('constraint', 'is refused', ['insert'], CERTAIN, { exactPrior: LIKELY }),
  constraint: cause('constraint', 'violates a constraint', [], VAGUE, { exactPrior: LIKELY }),
  trigger: cause('trigger', 'is refused by a trigger', ['write'], LIKELY, { evident: true, exactPrior: LIKELY }),
  untranslatable: cause('translation_refusal', 'cannot run on this database', ['function', 'shape'], CERTAIN, {
    evident: true,
    exactPrior: CERTAIN,
  }),
  timeout: cause('timeout', 'times out', ['scan', 'shape'], LIKELY, { evident: true, exactPrior: PLAUSIBLE }),
  lock: cause('lock', 'waited on a lock', [], VAGUE),
  deadlock: cause('deadlock', 'met a deadlock', [], VAGUE),
  transient: cause('transient', 'met a passing fault', [], VAGUE),
  work: cause('work', 'found a fault in the work', [], VAGUE),
  unknown: cause('unknown', 'fails', ['argument'], VAGUE, { fragile: true }),
} satisfies Record<string, Cause>

export type CauseName = keyof typeof CAUSES

/** Failures that are no fault of the call. The same call may well work next time, so they never make a rule. */
export function isTransient(verdict: VerdictClass): boolean {
  return verdict === 'lock' || verdict === 'deadlock' || verdict === 'transient'
}

/** Failures that say something lasting about the call. */
export function isLasting(verdict: VerdictClass): boolean {
  return !isTransient(verdict) && verdict !== 'ok' && verdict !== 'work' && verdict !== 'declined'
}

const ABOUT_FILES = new Set<CauseName>(['no-path', 'no-match', 'is-folder', 'too-large', 'unread'])

/** Whether a failure's error may hold a customer's data. An application's tool may take a path, as file tools do. */
export function isConfidential(name: CauseName, parsed: ParsedCall): boolean {
  return reachesData(parsed) || (parsed.family === 'file' && !ABOUT_FILES.has(name))
}

/** Every role meets these alike. Any other failure of a statement may depend on the rows or rights of its role. */
const ABOUT_SCHEMA = new Set<CauseName>([
  'no-schema',
  'no-table',
  'no-column',
  'no-function',
  'column-required',
  'syntax',
  'untranslatable',
])

/** The database role to which a failure of this call would belong, if to one. */
export function databaseRoleFor(name: CauseName, { role }: ParsedCall): string | undefined {
  return ABOUT_SCHEMA.has(name) ? undefined : role
}

/** Limits that may have no workaround. A hold without a fix would invite an answer that is silently incomplete. */
export function needsAlternative(verdict: VerdictClass): boolean {
  return ['precondition', 'constraint', 'trigger', 'permission', 'translation_refusal', 'timeout'].includes(verdict)
}
