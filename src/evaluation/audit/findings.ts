import type { Evidence, Knowledge } from '../../events/knowledge-items.js'
import type { LogPlace } from '../../events/log-entry.js'
import { STRESSED_STEP } from '../../learners/knowledge/extract/announcements.js'
import { extract, extractInstructions } from '../../learners/knowledge/extract/extract.js'
import type { LoggedTurn } from '../conversation.js'
import { Shelf, type Teaching } from './note-index.js'
import type { Note, Whereabouts } from './notes.js'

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

/** A rule that a transcript or a memory states. */
export interface Stated extends Teaching {
  rule: string
  /** The user's words, when it comes from a transcript. */
  said?: LogPlace & { quote: string; session: string }
}

/** Facts that tell the agent what to do. Nobody owes a reason for their name or their taste. */
const RULE_STANCES = ['decision', 'constraint', 'requirement']

/** The rules that the user states in some turns, each with its reason if one was given. */
export function statedIn(turns: readonly LoggedTurn[]): Stated[] {
  return extract(turns).flatMap((item) => {
    const teaching = teachingOf(item)
    const reason = teaching?.reason
    const evidence =
      item.evidence.find(({ quote }) => reason && quote.includes(reason)) ?? (item.evidence.at(-1) as Evidence)
    const { place, session } = turns[evidence.turn ?? 0] as LoggedTurn
    return teaching ? [{ ...teaching, said: { quote: evidence.quote, session, ...place } }] : []
  })
}

/** Whether a note tells the agent what to do, and whether it or its neighbours say why. */
export function standingOf(note: Note): 'explained' | 'bare' | 'no rule' {
  const teachings = (text: string): Stated[] => extractInstructions(text, '').flatMap((item) => teachingOf(item) ?? [])
  const own = teachings(note.text)
  if (own.some(({ reason }) => reason)) return 'explained'
  if (own.length === 0 && !STRESSED_STEP.test(note.text.toLowerCase())) return 'no rule'
  const isAboutNote = ({ reason, wordings }: Stated): boolean =>
    Boolean(reason) && wordings.some((wording) => note.text.includes(wording))
  return teachings(note.context).some(isAboutNote) ? 'explained' : 'bare'
}

function teachingOf(item: Knowledge): Stated | undefined {
  if (item.kind === 'lesson') {
    const wordings = [item.step ?? '', item.trigger].filter(Boolean)
    return { rule: item.consequence ? (item.step ?? item.trigger) : item.text, wordings, reason: item.consequence }
  }
  const rule =
    item.kind === 'procedure'
      ? item.criticalStep
      : (item.bindings || RULE_STANCES.includes(item.stance ?? '')) && item.text
  return rule ? { rule, wordings: [rule] } : undefined
}
