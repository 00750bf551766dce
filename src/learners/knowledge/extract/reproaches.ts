// A rule that is given as a reproach: `You edited the lockfile by hand. Don't do that again.`

import type { Fact } from '../../../events/knowledge-items.js'
import { isPast, pattern } from '../language/lexicon.js'
import type { Sentence } from '../language/sentences.js'
import { candidateFields, contentId } from './candidate.js'
import { STANDING } from './standing.js'

const NOT_AGAIN = pattern`(?:^|[,;—] ?| - )(?:please,? )?(?:(?:never|don'?t|do not)(?: ever)? (?:do (?:that|this|it)|let (?:that|this|it) happen)(?: ever)? again
  |never (?:ever )?(?:again|do (?:that|this))|stop doing (?:that|this))(?:,? please)?\W*$`
const YOUR_DEED = /\byou(?:'ve| have)?(?: just| also)? ([a-z-]+) \S/g

/** The deed and its ban as one fact, since neither says enough alone. */
export function extractReproach(sentence: Sentence, previous: Sentence | undefined): Fact | undefined {
  const ban = NOT_AGAIN.exec(sentence.phrase.norm)
  const deed = ban?.index === 0 ? previous : sentence
  if (!ban || deed?.context !== sentence.context || sentence.context.register === 'file') return undefined
  const verbs = Array.from(deed.phrase.norm.matchAll(YOUR_DEED), ([, verb = '']) => verb)
  if (!verbs.some((verb) => isPast(verb) || /ed$|^(?:keep|put)$/.test(verb))) return undefined
  const quotes = [...new Set([deed.phrase, sentence.phrase])]
  const text = quotes.map((quote) => quote.text).join(' ')
  const fields = { id: contentId('fact', text), text, confidence: STANDING.explicit, bindings: [] }
  return { ...candidateFields(fields, quotes), kind: 'fact', type: 'project', stance: 'constraint' }
}
