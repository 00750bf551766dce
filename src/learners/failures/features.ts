import { InputError } from '../../events/errors.js'

/** The matching features, each of which a replay can switch off to show what it is worth. */
export const FEATURES = {
  blame: 'rules about the part that an error names, not only the exact call',
  checkouts: 'a path means the same in every worktree',
  folders: 'a missing folder covers what is inside it',
  'known-paths': 'a missing path that has existed before, or is generated, has to earn its holds',
  'known-folders': 'one read of a folder as a file covers every folder in which files have been seen',
  changes: 'a rule falls silent when what it rests on changes',
  roles: 'a command counts only as far as it decides the exit status',
  'kind-records': "a new rule borrows its kind's record",
  'rule-records': 'a rule keeps its own record',
  distance: 'separate records within a session and across sessions',
  lapse: 'a rule that has gone long unconfirmed falls silent',
  fixes: 'what worked instead is learned, and lowers the bar for a hold',
} as const

export type Feature = keyof typeof FEATURES
export type Features = ReadonlySet<Feature>

export function featuresWithout(off: readonly string[] = []): Features {
  const all = Object.keys(FEATURES) as Feature[]
  const unknown = off.find((name) => !Object.hasOwn(FEATURES, name))
  if (unknown !== undefined)
    throw new InputError(`There is no feature "${unknown}". The features are ${all.join(', ')}.`)
  return new Set(all.filter((name) => !off.includes(name)))
}
