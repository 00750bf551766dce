// Turns a setting into the `when` and `after` of the bindings that owe something.

import { type Binding, type CheckBinding, FINISH } from '../../../../events/bindings.js'
import { HANDING_ON } from '../git.js'
import { oneOrMore, unique } from '../phrases.js'
import type { Moment, Setting } from '../setting.js'

/** When a rule's steps are due. After a change, that is the end of the turn unless the words name another moment. */
export function momentsOf({ before, during, changes }: Setting): Moment[] {
  return before ?? during?.filter((moment) => HANDING_ON.includes(moment)) ?? (changes ? [FINISH] : [])
}

/** The changes without which nothing is owed. */
export function trigger({ changes, within, adding }: Setting): Pick<CheckBinding, 'after'> {
  const globs = changes?.length ? changes : within
  return globs ? { after: { [adding ? 'create' : 'change']: oneOrMore(globs) } } : {}
}

/** The end of a turn needs a binding of its own, and so does each command in the short form. */
export function groupMoments(moments: Moment[], apart: boolean): (Moment | Moment[])[] {
  if (apart) return unique(moments)
  const others = moments.filter((moment) => moment !== FINISH)
  return [...(others.length > 0 ? [oneOrMore(others)] : []), ...(moments.includes(FINISH) ? [FINISH] : [])]
}

/** Whether a binding can hold a call, unlike a reminder. */
export function isCheck(binding: Binding): boolean {
  return !('remind' in binding)
}

/** Joins the steps that are owed at the same moments. */
export function joinSteps(bindings: readonly Binding[]): Binding[] {
  const joined = new Map<string, Binding>()
  for (const binding of bindings) {
    const { passed, ...rest } = binding as CheckBinding
    const key = JSON.stringify([rest, Boolean(passed)])
    const earlier = (joined.get(key) as CheckBinding | undefined)?.passed
    joined.set(key, passed && earlier ? { ...rest, passed: oneOrMore([earlier, passed].flat()) } : binding)
  }
  return [...joined.values()]
}
