import type { LogPlace } from '../../events/log-entry.js'
import type { Note, Whereabouts } from './notes.js'
import { Shelf } from './shelf.js'
import { type Stated, standingOf } from './teachings.js'

/**
 * `kept`: the memory has the reason. `dropped`: the user gave one, and the memory lacks it. `never-explained`: a rule
 * for which neither has one. `rejected`: the store had the reason, and a review turned it down or replaced it.
 */
export type Fate = 'kept' | 'dropped' | 'never-explained' | 'rejected'

/** What became of the reason for one rule. */
export interface Finding {
  status: Fate
  rule: string
  /** The user's own words. */
  reason?: string
  /** Absent for a rule that only the memory states. */
  said?: LogPlace & { quote: string; session: string }
  /** What the memory has: the reason if it was kept, and else the bare rule, if even that. */
  recorded?: { text: string } & Whereabouts
}

/** Compares what was stated with what a memory says. */
export function findingsOf(stated: readonly Stated[], notes: readonly Note[]): Finding[] {
  const live = notes.filter((note) => !isTurnedDown(note))
  const [shelf, bin] = [new Shelf(live), new Shelf(notes.filter(isTurnedDown))]
  const accounted = new Set<Note | undefined>()
  const finding = (status: Fate, { rule, reason, said }: Stated, note: Note | undefined): Finding => {
    accounted.add(note)
    return { status, rule, reason, said, recorded: note && { text: note.text, ...note.where } }
  }

  const explained = stated.filter(({ reason }) => reason)
  const reasons = explained.map((one) => {
    const [kept, rejected, bare] = [shelf.reasonFor(one), bin.reasonFor(one), shelf.ruleOf(one)]
    accounted.add(bare)
    if (kept) return finding('kept', one, kept)
    return rejected ? finding('rejected', one, rejected) : finding('dropped', one, bare)
  })

  const isExplained = explainedAmong(explained)
  const bareInTalk = stated
    .filter((one) => !one.reason && !isExplained(one.rule))
    .flatMap((one) => {
      const note = shelf.ruleOf(one)
      return note && standingOf(note) === 'explained' ? [] : [finding('never-explained', one, note)]
    })
  const bareInMemory = live
    .filter((note) => !accounted.has(note) && standingOf(note) === 'bare' && !isExplained(note.text))
    .map((note) => finding('never-explained', { rule: note.text, wordings: [] }, note))
  return [...reasons, ...bareInTalk, ...bareInMemory]
}

/** A rule that was explained once, in any session, is explained. */
function explainedAmong(explained: readonly Stated[]): (rule: string) => boolean {
  const shelf = new Shelf(
    explained.map(({ wordings }) => ({ text: wordings.join(' '), context: '', where: { file: '' } })),
  )
  return (rule) => shelf.ruleOf({ wordings: [rule] }) !== undefined
}

function isTurnedDown({ where }: Note): boolean {
  return 'status' in where && (where.status === 'rejected' || where.status === 'superseded')
}
