import type { Sentence } from '../read.js'
import type { Phrase } from '../text/phrase.js'
import type { Step } from './steps.js'

/** A procedure while it is being taught. */
export interface Draft {
  name?: string
  steps: Step[]
  critical?: Step
  /** Every sentence that went into it, with the one step that the sentence is about, if there is one. */
  sentences: Map<Sentence, Step | undefined>
  /** The latest of them. */
  last: Sentence
  /** The heading or sentence that announced it. */
  title?: Phrase
  /** Whether anything said that it will be needed again. */
  habitual: boolean
  /** Whether the user said that the list is complete. */
  closed: boolean
}

/** Cuts the reason, if it gives one, off a sentence. */
export type WithoutReason = (sentence: Sentence, part?: Phrase) => Phrase

/** Records that a sentence belongs to a draft. */
export function include(draft: Draft, sentence: Sentence, step?: Step): void {
  draft.sentences.set(sentence, step)
  draft.last = sentence
}

/** How many of the user's turns have passed since a draft was last spoken of. */
export function turnsSince(draft: Draft, sentence: Sentence): number {
  return sentence.setting.position - draft.last.setting.position
}
