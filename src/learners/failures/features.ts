import type { Step } from '../../calls/part.js'
import { InputError } from '../../events/errors.js'
import type { Blame } from './classify/blame.js'
import type { VerdictClass } from './classify/causes.js'
import type { FailureDiagnosis } from './classify/classify.js'

/** How the learner matches and scores. Only a replay with `--without` uses anything but `DEFAULT_CONFIG`. */
export interface LearnerConfig {
  /** The part of the call that a failure's rule is about. Without one, the rule is about the whole call. */
  culprit(failure: FailureDiagnosis): Blame | undefined
  /** Of a scope's checkouts, those to which paths are made relative. */
  pathRoots(checkouts: readonly string[]): readonly string[]
  /** Applied to each step of a call once it is parsed. */
  stepTransforms: ((step: Step) => Step)[]
  /** The classes of failure whose rules can be marked as intermittent. */
  intermittentClasses: VerdictClass[]
  /** What one scored prediction counts for: one by any rule of the same kind, and one by the rule itself. */
  kindRecordWeight: number
  ruleRecordWeight: number
  /** For how long after a failure a call of the same session is `near` it. */
  nearMs: number
  /** A held call yields no evidence, so a rule that nothing has confirmed for this long must prove itself again. */
  lapseDays: number
  /** How many of a session's failures wait for a fix at one time. */
  maxOpenFailures: number
}

export const DEFAULT_CONFIG: LearnerConfig = {
  culprit: (failure) => failure.blame,
  pathRoots: (checkouts) => checkouts,
  stepTransforms: [],
  intermittentClasses: ['missing'],
  kindRecordWeight: 1,
  ruleRecordWeight: 1,
  nearMs: 60 * 60_000,
  lapseDays: 30,
  maxOpenFailures: 8,
}

/** The features that a replay can switch off to show what each is worth, with the settings that switch it off. */
export const FEATURES = {
  /** A rule is about the part that an error names, not only the exact call. */
  blame: { culprit: () => undefined },
  /** A path means the same in every worktree. */
  checkouts: { pathRoots: () => [] },
  /** A missing folder covers what is inside it, and a missing table its other spellings. */
  folders: { stepTransforms: [(step) => ({ ...step, parts: step.parts.filter(({ implied }) => !implied) })] },
  /** A missing path that has existed before, or is generated, needs more evidence before it is held. */
  'known-paths': { intermittentClasses: [] },
  /** One read of a folder as a file covers every folder in which files have been seen. */
  'known-folders': {
    stepTransforms: [(step) => ({ ...step, parts: step.parts.filter(({ kind }) => kind !== 'folder') })],
  },
  /** A rule is suspended when something that it depends on changes. */
  changes: { stepTransforms: [(step) => ({ ...step, changes: [] })] },
  /** A command counts only as far as it decides the exit status. */
  roles: { stepTransforms: [(step) => ({ ...step, role: 'decisive' })] },
  /** A new rule starts from the record of its kind. */
  'kind-records': { kindRecordWeight: 0 },
  /** A rule keeps a record of its own. */
  'rule-records': { ruleRecordWeight: 0 },
  /** Predictions within a session and across sessions are scored apart. */
  distance: { nearMs: -Infinity },
  /** A rule that has long gone unconfirmed stops holding calls. */
  lapse: { lapseDays: Infinity },
  /** What worked instead is learned, and lowers the confidence that a hold needs. */
  fixes: { maxOpenFailures: 0 },
} satisfies Record<string, Partial<LearnerConfig>>

export type Feature = keyof typeof FEATURES

export function configWithout(features: readonly Feature[]): LearnerConfig {
  const unknown = features.find((name) => !Object.hasOwn(FEATURES, name))
  if (unknown !== undefined)
    throw new InputError(`There is no feature "${unknown}". The features are ${Object.keys(FEATURES).join(', ')}.`)
  const settings = features.map((name): Partial<LearnerConfig> => FEATURES[name])
  const stepTransforms = settings.flatMap((each) => each.stepTransforms ?? [])
  return Object.assign({}, DEFAULT_CONFIG, ...settings, { stepTransforms })
}
