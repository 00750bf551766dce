import type { LogPlace } from '../../events/log-entry.js'
import { STRESSED_STEP } from '../../learners/knowledge/extract/announcements.js'
import { extract, extractInstructions } from '../../learners/knowledge/extract/index.js'
import type { Evidence, Knowledge } from '../../learners/knowledge/types.js'
import type { LoggedTurn } from '../conversation.js'
import type { Note } from './notes.js'
import type { Teaching } from './shelf.js'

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
