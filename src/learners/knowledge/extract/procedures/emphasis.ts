import { pattern } from '../grammar/words.js'
import type { Phrase } from '../text/phrase.js'

const VITAL = 'most important|important|critical|crucial|essential|vital|key|mandatory|non-negotiable|big'
const PART = 'step|part|bit|one|thing'

/** The first group names what is stressed. */
const STRESSES = [
  pattern`^(?:and |but )?(?:the (?:really |most )?${VITAL} ${PART}|what (?:really )?matters(?: most)?|the ${PART} that (?:really )?(?:matters|counts)(?: most)?)(?: here)?(?: is|:) (.+)`,
  pattern`^(?:and |but )?(.{1,80}?)(?: (?:really )?matters\b| counts most|(?: is|'s) (?:by far |absolutely |really |very )?(?:the )?(?:${VITAL}\b|${PART} that (?:really )?(?:matters|counts)|not optional)| (?:must|can) (?:never|not) be skipped)`,
  pattern`^(?:and |but )?(?:whatever you do, |above all, |please )?(?:never|don'?t(?: ever)?|do not) (?:skip|forget(?: to)?|miss|leave out) (.+)`,
]
/** Stress inside the step itself. */
export const STRESSED_STEP = pattern`\((?:the )?${VITAL}[^()]{0,20}\)|^(?:critical|important)\b|\b(?:(?:never|don'?t|do not) skip|most important|matters most|is (?:critical|crucial))\b`

/** What a clause singles out as the part that matters: `the diff step` in `The diff step matters most`. */
export function stressedIn(clause: Phrase): Phrase | undefined {
  for (const stress of STRESSES) {
    const match = stress.exec(clause.shape)
    if (!match?.[1]) continue
    const at = match.index + match[0].lastIndexOf(match[1])
    return clause.cut(at, at + match[1].length).split(/, | ?— ?| - |; |: | because | or /g)[0]
  }
  return undefined
}
