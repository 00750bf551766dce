import type { Fact, Lesson } from '../../../events/knowledge-items.js'
import { candidateFields, contentId } from '../extract/candidate.js'
import type { Ban } from './bans.js'

/** In hundredths, as for a rule with bindings in English. */
const CONFIDENCE = 75

/** A ban is a lesson if it gives a reason, and else a fact. Its text is the user's own, not the English restatement. */
export function toBanCandidate({ sentence, quoted, lead, reason, bindings }: Ban): Lesson | Fact {
  const phrases = quoted.map(({ phrase }) => phrase)
  const words = phrases.map(({ text }) => text).join(' ')
  const text = lead ? `${lead.cut().text}: ${words}` : words
  const id = contentId(reason ? 'lesson' : 'fact', text)
  const fields = candidateFields({ id, text, confidence: CONFIDENCE, bindings }, phrases, lead)
  if (!reason) return { ...fields, kind: 'fact', type: 'project', stance: 'constraint' }
  const trigger = sentence.phrase.before(reason).text
  return { ...fields, kind: 'lesson', trigger, step: trigger, consequence: reason.verbatim }
}
