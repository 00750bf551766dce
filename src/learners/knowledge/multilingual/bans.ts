// Finds the bans that a file or a turn states in a language other than English.

import type { Binding } from '../../../events/bindings.js'
import { unique } from '../grammar/phrases.js'
import type { Phrase } from '../language/phrase.js'
import type { Sentence } from '../language/sentences.js'
import { restate } from './restate.js'

export interface Ban {
  sentence: Sentence
  /** The sentence, with any neighbour that gives its reason or says what to use in its place. */
  quoted: Sentence[]
  /** The heading or lead-in that makes it a ban. */
  lead?: Phrase
  reason?: Phrase
  /** It is meant for more than the task at hand. */
  lasting: boolean
  bindings: Binding[]
}

/** A lead-in is read again for each item under it, so only its end is. */
const MAX_LEAD_CHARS = 120

/** `bindEnglish` gives the bindings of an English sentence. */
export function readBans(sentences: readonly Sentence[], bindEnglish: (rule: string) => Binding[]): Ban[] {
  return sentences.flatMap((sentence, at): Ban[] => {
    const { phrase, block, lead, context } = sentence
    const [before, after] = [sentences[at - 1], sentences[at + 1]]
    const previous = before?.block === block ? before : undefined
    // An exception is often an item under the ban.
    const next = after?.block === block || after?.lead === phrase ? after : undefined
    const restated = restate(phrase.text, {
      lead: lead?.text.slice(-MAX_LEAD_CHARS),
      previous: previous?.phrase.text,
      next: next?.phrase.text,
    })
    const bindings = unique(restated?.rules.flatMap(bindEnglish) ?? [])
    if (!restated || bindings.length === 0) return []

    const { choiceIn, reasonAt, reasonIsNext, needsLead } = restated
    const quoted = [
      choiceIn === 'previous' ? previous : undefined,
      sentence,
      choiceIn === 'next' || reasonIsNext ? next : undefined,
    ].filter((each) => each !== undefined)
    const reason = reasonIsNext ? next?.phrase.cut() : reasonAt === undefined ? undefined : phrase.cut(reasonAt)
    const lasting = restated.lasting || context.register === 'file'
    return [{ sentence, quoted, lead: needsLead ? lead : undefined, reason, lasting, bindings }]
  })
}
