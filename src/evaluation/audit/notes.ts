import type { LogPlace } from '../../events/log-entry.js'
import type { ItemStatus, Knowledge } from '../../learners/knowledge/types.js'

/** Where a memory says something: a line of a file, or an item of the store. */
export type Whereabouts = LogPlace | { id: string; status: ItemStatus }

/** One thing that a memory says. */
export interface Note {
  text: string
  /** Its heading and its neighbours, which may name the rule that it gives the reason for. */
  context: string
  where: Whereabouts
}

/** A paragraph, a list item or a JSON string. */
export interface Passage {
  text: string
  heading: string
  where: Whereabouts
}

/** A rule and its reason stand at most this many sentences apart, as with a "Why:" line under a rule. */
const REACH = 2
/** Text with no full stops is cut, or a long enough list of words would hold every reason. */
const SENTENCE = /\S.{0,600}?(?:[.!?。](?=\s|$)|$)|\S.{0,600}/g

/** The sentences of some passages, in order, each with its surroundings. */
export function notesIn(passages: readonly Passage[]): Note[] {
  const sentences = passages.flatMap(({ text, ...place }) =>
    (text.replace(/\s+/g, ' ').match(SENTENCE) ?? []).map((sentence) => ({ ...place, text: sentence })),
  )
  return sentences.map(({ text, heading, where }, index) => {
    const near = sentences.slice(Math.max(0, index - REACH), index + REACH + 1)
    return { text, context: [heading, ...near.map((each) => each.text)].join(' '), where }
  })
}

/** What an item gives an agent when it is recalled. Its evidence is not that, so a reason left only there is dropped. */
export function notesOfItem(item: Knowledge): Note[] {
  const reason =
    item.kind === 'lesson' && item.consequence && !item.text.includes(item.consequence) ? ` ${item.consequence}` : ''
  const context = item.kind === 'lesson' ? `${item.text} ${item.step ?? ''}` : item.text
  return [{ text: item.text + reason, context, where: { id: item.id, status: item.status } }]
}
