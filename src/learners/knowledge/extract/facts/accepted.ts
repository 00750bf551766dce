import { pattern } from '../grammar/words.js'
import { readTurn, type Sentence } from '../read.js'
import type { Phrase } from '../text/phrase.js'

/** A bare "yes" or "go ahead" approves the next action. These words adopt a choice. */
const ADOPTS = pattern`^(?:(?:yes|yeah|yep|ok|okay|agreed|good|great|sounds good|good (?:call|idea))\W{1,3}){0,2}(?:(?:let's|we'll) (?:go with|adopt|stick with|standardi[sz]e on) (?:that|it|your \w+)
  |(?:always )?do (?:that|it that way) (?:from now on|going forward|every time)|always do that|make that (?:the|our) (?:rule|default|convention)|agreed$)\b`
/** An answer comes at the start of a turn; further in, `that` means something else. */
const OPENING_CHARS = 40
const RECOMMENDS = /\b(?:i(?:'d| would)? (?:strongly )?(?:recommend|suggest)|my recommendation is|i'd go with)\b/

/**
 * The assistant's recommendation that this sentence adopts. It is the only way in which an assistant's words become
 * a candidate, and only if there was exactly one, so that "that" is plain.
 */
export function adoptedBy({ phrase, setting }: Sentence): Phrase | undefined {
  if (
    !setting.reply ||
    phrase.start > OPENING_CHARS ||
    !ADOPTS.test(phrase.cut().shape) ||
    /\bbut\b/.test(phrase.shape)
  )
    return undefined
  const offers = readTurn(setting.reply).filter((sentence) => RECOMMENDS.test(sentence.phrase.shape))
  return offers.length === 1 ? offers[0]?.phrase : undefined
}
