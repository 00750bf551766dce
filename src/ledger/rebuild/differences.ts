import { isDeepStrictEqual } from 'node:util'

/** Something that a learner knows, in short. */
export interface LearnedSummary {
  id: string
  kind: string
  text: string
}

/** With the traits that can differ while it stays the same thing. */
export interface Learned extends LearnedSummary {
  /** By name: what to compare, and the words for having come to that value. */
  traits: Record<string, [value: unknown, words: string]>
}

export interface Change extends LearnedSummary {
  scope: string
}

/** Nothing is in more than one list. */
export interface Differences {
  removed: Change[]
  /** What had been retired, replaced or rolled back since. */
  restored: Change[]
  /** What stays in another form. Its `text` is from before the change, and `how` is such as "unmuted; now active". */
  changed: (Change & { how: string })[]
}

/** How what a scope knows differs between two moments. */
export function differences(scope: string, before: Learned[], after: Learned[]): Differences {
  const earlier = new Set(before.map(({ id }) => id))
  const later = new Map(after.map((each) => [each.id, each]))
  const toChange = ({ id, kind, text }: Learned): Change => ({ id, kind, text, scope })
  return {
    removed: before.filter(({ id }) => !later.has(id)).map(toChange),
    restored: after.filter(({ id }) => !earlier.has(id)).map(toChange),
    changed: before.flatMap((old) => {
      const how = Object.entries(later.get(old.id)?.traits ?? {})
        .filter(([name, [value]]) => !isDeepStrictEqual(value, old.traits[name]?.[0]))
        .map(([, [, words]]) => words)
      return how.length > 0 ? { ...toChange(old), how: how.join('; ') } : []
    }),
  }
}
