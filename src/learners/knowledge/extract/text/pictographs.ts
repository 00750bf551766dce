import { SENTENCE_OPENER } from '../grammar/words.js'

/** Stands for a character that is left out of the prose. */
export const DROPPED = '\0'

const NEGATION = / ?(?:[Nn]ever|NEVER|[Dd]o(?: not|n['’]t)|DO(?: NOT|N['’]T)|[Aa]void)\b/
/** A cross and a tick say whether a thing is to be done, so they stay unless the words say it too. */
const PICTOGRAPH = String.raw`(?![❌✅](?!${NEGATION.source}))(?:\p{Extended_Pictographic}\ufe0f|[\p{Emoji_Presentation}\u{1f000}-\u{1fbff}⚠❤]|\ufe0f)\u200d?`
const CODE_OR_RUN = new RegExp(`\`[^\`]{1,400}\`|(?: ?${PICTOGRAPH}){1,100}`, 'gu')
const FORBIDS = new RegExp(`^[⛔🚫](?!\\ufe0f?${NEGATION.source})`, 'u')
const WORD_END = /[\p{L}\p{N}`)*]/u
const PUNCTUATION = /^[.,;:!?]+(?: |$)/
/** Enough to see the next word. */
const AHEAD_CHARS = 12

function standIn(run: string, index: number, text: string): string {
  if (run.startsWith('`')) return run
  const ahead = text.slice(index + run.length, index + run.length + AHEAD_CHARS)
  if (index === 0 && ahead && FORBIDS.test(run + ahead)) return '❌'.padEnd(run.length, DROPPED)
  if (WORD_END.test(text.charAt(index - 1)) && SENTENCE_OPENER.test(ahead)) return '.'.padStart(run.length, DROPPED)
  return (run.startsWith(' ') && !PUNCTUATION.test(ahead) ? ' ' : '').padEnd(run.length, DROPPED)
}

/** A copy of the same length without emoji. One that ends a sentence becomes a full stop, and one that forbids a cross. */
export function withoutPictographs(text: string): string {
  return text.replace(CODE_OR_RUN, standIn)
}
