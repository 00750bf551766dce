import type { Evidence } from '../../../events/knowledge-items.js'
import { boundInput, clip } from '../../../events/limits.js'
import { redactValue } from '../../../events/redaction/redact.js'
import type { Range } from '../language/phrase.js'
import { parseTurn, type SpokenTurn } from '../language/sentences.js'
import { MAX_TURN_CHARS } from '../limits.js'
import { quoteFinder } from './find-quote.js'
import { type ChatMessage, extractionPrompt } from './prompt.js'

/** How many turns before a turn are shown with it: a pronoun seldom reaches further back. */
export const CONTEXT_TURNS = 4
/** With the prompt, the context and the reply, this fits the 4,096 tokens that Ollama allows by default. */
const PASSAGE_CHARS = 4000
const CONTEXT_CHARS = 600

/** An unbroken run of the speaker's sentences. Only list marks and the like lie between two of them. */
interface Stretch extends Range {
  find: ReturnType<typeof quoteFinder>
}

/** A redacted turn, and the sentences in it that are the speaker's own rather than pasted or injected. */
interface Spoken extends SpokenTurn {
  index: number
  sentences: Range[]
  stretches: Stretch[]
  /** Nothing was redacted or cut, so offsets hold for the caller's text too. */
  isIntact: boolean
}

/** Some of the user's words, found. */
export interface Found {
  words: string
  /** The whole sentences around them. */
  evidence: Evidence
}

/** One turn and those before it: all that a model is shown, and all that it may quote. */
export class Scene {
  readonly #current: Spoken
  readonly #before: Spoken[]
  readonly #refused: string | undefined

  constructor(turn: SpokenTurn, before: readonly SpokenTurn[]) {
    this.#current = spoken(turn, before.length)
    const { refused } = turn
    this.#refused =
      refused && clip(`${refused.tool} ${JSON.stringify(redactValue(boundInput(refused.input)))}`, CONTEXT_CHARS)
    this.#before = [...before.entries()]
      .filter(([, { session }]) => session === turn.session)
      .slice(-CONTEXT_TURNS)
      .map(([index, earlier]) => spoken(earlier, index))
  }

  /** The number that evidence gives the turn being read. */
  get turn(): number {
    return this.#current.index
  }

  /** All that was said, by either side. */
  get text(): string {
    return [...this.#before, this.#current].map(({ text }) => text).join('\n')
  }

  /** One question for each passage of the user's own words; none if there are none. */
  questions(): ChatMessage[] {
    if (this.#current.role !== 'user') return []
    const context = this.#before
      .map((turn) => ({ role: turn.role, content: clip(passagesOf(turn).join('\n'), CONTEXT_CHARS) }))
      .filter(({ content }) => content)
    const call = this.#refused
    if (call) context.push({ role: 'assistant', content: `(a call that the user refused) ${call}` })
    return passagesOf(this.#current).map((passage) => extractionPrompt(passage, context))
  }

  /** The latest place where the user said these words. */
  find(quote: string): Found | undefined {
    for (const turn of [this.#current, ...this.#before.toReversed()]) {
      const found = turn.role === 'user' ? findIn(turn, quote) : undefined
      if (found) return found
    }
    return undefined
  }
}

function spoken(turn: SpokenTurn, index: number): Spoken {
  const text = clip(turn.text, MAX_TURN_CHARS)
  const sentences = parseTurn({ text, session: turn.session, turn: index }).map(({ phrase: { start, end } }) => ({
    start,
    end,
  }))
  return { ...turn, text, index, sentences, stretches: stretchesOf(text, sentences), isIntact: text === turn.text }
}

function stretchesOf(text: string, sentences: readonly Range[]): Stretch[] {
  const stretches: Range[] = []
  for (const { start, end } of sentences) {
    const last = stretches.at(-1)
    if (last && end - last.start <= PASSAGE_CHARS && !/\p{L}/u.test(text.slice(last.end, start))) last.end = end
    else stretches.push({ start, end })
  }
  return stretches.map(({ start, end }) => ({ start, end, find: quoteFinder(text.slice(start, end)) }))
}

function passagesOf(turn: Spoken): string[] {
  const passages: string[] = []
  for (const { start, end } of turn.stretches) {
    const [last, stretch] = [passages.at(-1), turn.text.slice(start, end)]
    if (last && last.length + stretch.length <= PASSAGE_CHARS) passages[passages.length - 1] = `${last}\n\n${stretch}`
    else passages.push(stretch)
  }
  return passages
}

function findIn(turn: Spoken, quote: string): Found | undefined {
  for (const stretch of turn.stretches) {
    const range = stretch.find(quote)
    if (!range) continue
    const [from, to] = [stretch.start + range.start, stretch.start + range.end]
    const start = Math.min(from, turn.sentences.find(({ end }) => end > from)?.start ?? from)
    const end = Math.max(to, turn.sentences.findLast(({ start }) => start < to)?.end ?? to)
    const place = { session: turn.session, turn: turn.index, ...(turn.isIntact && { start, end }) }
    return { words: turn.text.slice(from, to), evidence: { quote: turn.text.slice(start, end), ...place } }
  }
  return undefined
}
