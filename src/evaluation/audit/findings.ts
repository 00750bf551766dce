import type { Evidence, Knowledge } from '../../events/knowledge-items.js'
import type { LogPlace } from '../../events/log-entry.js'
import { STRESSED_STEP } from '../../learners/knowledge/extract/announcements.js'
import { extract } from '../../learners/knowledge/extract/extract.js'
import { extractInstructions } from '../../learners/knowledge/extract/instructions.js'
import type { LoggedTurn } from '../conversation.js'
import { NoteIndex, type RuleWording } from './note-index.js'
import type { Note, NoteSource } from './notes.js'

/**
 * `kept`: the memory has the reason. `dropped`: the user gave one, and the memory lacks it. `never-explained`: a rule
 * for which neither has one. `rejected`: the store had the reason, and a review rejected or replaced it.
 */
export type FindingStatus = 'kept' | 'dropped' | 'never-explained' | 'rejected'

/** What became of the reason for one rule. */
export interface Finding {
  status: FindingStatus
  rule: string
  /** The user's own words. */
  reason?: string
  /** Absent for a rule that only the memory states. */
  said?: LogPlace & { quote: string; session: string }
  /** What the memory has: the reason if it was kept, or else the rule without it, if it has that. */
  recorded?: { text: string } & NoteSource
}

/** Compares the rules that the user states in some turns with what a memory says. */
export function compareWithMemory(turns: readonly LoggedTurn[], notes: readonly Note[]): Finding[] {
  const stated = extractRules(turns)
  const live = notes.filter((note) => !isRejected(note))
  const [index, rejectedIndex] = [new NoteIndex(live), new NoteIndex(notes.filter(isRejected))]
  const accounted = new Set<Note | undefined>()
  const finding = (status: FindingStatus, { rule, reason, said }: StatedRule, note: Note | undefined): Finding => {
    accounted.add(note)
    return { status, rule, reason, said, recorded: note && { text: note.text, ...note.where } }
  }

  const explained = stated.filter(({ reason }) => reason)
  const reasons = explained.map((one) => {
    const [kept, rejected, bare] = [index.findReason(one), rejectedIndex.findReason(one), index.findRule(one)]
    accounted.add(bare)
    if (kept) return finding('kept', one, kept)
    return rejected ? finding('rejected', one, rejected) : finding('dropped', one, bare)
  })

  const isExplained = explainedAmong(explained)
  const bareInLogs = stated
    .filter((one) => !one.reason && !isExplained(one.rule))
    .flatMap((one) => {
      const note = index.findRule(one)
      return note && classifyNote(note) === 'explained' ? [] : [finding('never-explained', one, note)]
    })
  const bareInMemory = live
    .filter((note) => !accounted.has(note) && classifyNote(note) === 'bare' && !isExplained(note.text))
    .map((note) => finding('never-explained', { rule: note.text, wordings: [] }, note))
  return [...reasons, ...bareInLogs, ...bareInMemory]
}

/** A rule that was explained once, in any session, is explained. */
function explainedAmong(explained: readonly StatedRule[]): (rule: string) => boolean {
  const index = new NoteIndex(
    explained.map(({ wordings }) => ({ text: wordings.join(' '), context: '', where: { file: '' } })),
  )
  return (rule) => index.findRule({ wordings: [rule] }) !== undefined
}

function isRejected({ where }: Note): boolean {
  return 'status' in where && where.status !== 'active' && where.status !== 'candidate'
}

/** A rule that a transcript or a memory states. */
type StatedRule = RuleWording & Pick<Finding, 'rule' | 'said'>

/** Facts that tell the agent what to do. A name or a preference needs no reason. */
const RULE_STANCES = ['decision', 'constraint', 'requirement']

/** The rules that the user states in some turns, each with its reason if one was given. */
function extractRules(turns: readonly LoggedTurn[]): StatedRule[] {
  return extract(turns).flatMap((item) => {
    const found = ruleIn(item)
    const reason = found?.reason
    const evidence =
      item.evidence.find(({ quote }) => reason && quote.includes(reason)) ?? (item.evidence.at(-1) as Evidence)
    const { place, session } = turns[evidence.turn ?? 0] as LoggedTurn
    return found ? [{ ...found, said: { quote: evidence.quote, session, ...place } }] : []
  })
}

/** Whether a note tells the agent what to do, and whether it or its neighbours say why. */
function classifyNote(note: Note): 'explained' | 'bare' | 'no rule' {
  const rulesIn = (text: string): StatedRule[] => extractInstructions(text, '').flatMap((item) => ruleIn(item) ?? [])
  const own = rulesIn(note.text)
  if (own.some(({ reason }) => reason)) return 'explained'
  if (own.length === 0 && !STRESSED_STEP.test(note.text.toLowerCase())) return 'no rule'
  const isAboutNote = ({ reason, wordings }: StatedRule): boolean =>
    Boolean(reason) && wordings.some((wording) => note.text.includes(wording))
  return rulesIn(note.context).some(isAboutNote) ? 'explained' : 'bare'
}

function ruleIn(item: Knowledge): StatedRule | undefined {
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
