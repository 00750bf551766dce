import { pattern } from './grammar/words.js'
import type { Phrase } from './text/phrase.js'

/** Where agents keep standing instructions. A README or a ticket is work, not memory. */
const PLACE = pattern`(?:(?:the|your|our|my) )?(?:(?:claude|agents|gemini)\.md|\.cursorrules|(?<=your )memory|(?:project|agent) (?:memory|instructions))(?: file)?`
const SAYING = '(?: (?:saying|to say|so it says|stating))?'
const DICTATES = pattern`(?:\b(?:in|to|into) |\b(?:update|edit|change) )${PLACE}${SAYING}(?:,? that |: )
  |\b(?:update|edit|change) ${PLACE} to say |\b(?:make a note|note down|make it a rule)(?: that |: )`
const ASKS = /\b(?:add?|put|write|save|note|record|mention|document|update|edit|change|make)\b/
const WITHHOLDS = /\b(?:don'?t|do not|never|no need|not to|why|did|remove|delete|says)\b/

/** What a sentence asks to have written down for good: `Add to AGENTS.md that we squash merges`. */
export function dictatedIn(sentence: Phrase): Phrase | undefined {
  const match = DICTATES.exec(sentence.shape)
  if (!match) return undefined
  const end = match.index + match[0].length
  const request = sentence.shape.slice(0, end)
  if (!ASKS.test(request) || WITHHOLDS.test(request.replace('so it says', ''))) return undefined
  const words = sentence.cut(end, sentence.shape.endsWith('?') ? sentence.shape.length - 1 : undefined)
  return words.shape.includes(' ') ? words : undefined
}
