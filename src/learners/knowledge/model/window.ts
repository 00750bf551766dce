import type { Evidence } from '../../../events/knowledge-items.js'
import { boundInput, clip } from '../../../events/limits.js'
import { redactValue } from '../../../events/redaction/redact.js'
import type { Range } from '../language/phrase.js'
import { type ConversationTurn, parseTurn } from '../language/sentences.js'
import { CONTEXT_TURNS, MAX_TURN_CHARS } from '../limits.js'
import { quoteFinder } from './find-quote.js'
import { type ChatMessage, extractionPrompt } from './prompt.js'

/** With the prompt, the context and the reply, this fits the 4,096 tokens that Ollama allows by default. */
const PASSAGE_CHARS = 4000
const CONTEXT_CHARS = 600

/** Consecutive sentences of the speaker, with only list markers and the like between them. */
interface Segment extends Range {
  find: ReturnType<typeof quoteFinder>
}

/** A redacted turn, and the sentences in it that are the speaker's own rather than pasted or injected. */
interface WindowTurn extends ConversationTurn {
  index: number
  sentences: Range[]
  segments: Segment[]
  /** Nothing was redacted or cut, so offsets hold for the caller's text too. */
  isIntact: boolean
}

/** Where a quote was found in the user's words. */
export interface QuoteMatch {
  words: string
  /** The whole sentences around them. */
  evidence: Evidence
}

/** One turn and those before it. A model is shown only this, and may quote only this. */
export class TurnWindow {
  readonly #current: WindowTurn
  readonly #before: WindowTurn[]
  readonly #refused: string | undefined

  constructor(turn: ConversationTurn, before: readonly ConversationTurn[]) {
    this.#current = toWindowTurn(turn, before.length)
    const { refused } = turn
    this.#refused =
      refused && clip(`${refused.tool} ${JSON.stringify(redactValue(boundInput(refused.input)))}`, CONTEXT_CHARS)
    this.#before = [...before.entries()]
      .filter(([, { session }]) => session === turn.session)
      .slice(-CONTEXT_TURNS)
      .map(([index, earlier]) => toWindowTurn(earlier, index))
  }

  /** The number that evidence gives the turn being read. */
  get turn(): number {
    return this.#current.index
  }

  /** All that was said, by either side. */
  get text(): string {
    return [...this.#before, this.#current].map(({ text }) => text).join('\n')
  }

  /** One prompt for each passage of the user's own words. */
  prompts(): ChatMessage[] {
    if (this.#current.role !== 'user') return []
    const context = this.#before
      .map((turn) => ({ role: turn.role, content: clip(toPassages(turn).join('\n'), CONTEXT_CHARS) }))
      .filter(({ content }) => content)
    const call = this.#refused
    if (call) context.push({ role: 'assistant', content: `(a call that the user refused) ${call}` })
    return toPassages(this.#current).map((passage) => extractionPrompt(passage, context))
  }

  /** The latest place where the user said these words. */
  find(quote: string): QuoteMatch | undefined {
    for (const turn of [this.#current, ...this.#before.toReversed()]) {
      const found = turn.role === 'user' ? findIn(turn, quote) : undefined
      if (found) return found
    }
    return undefined
  }
}

function toWindowTurn(turn: ConversationTurn, index: number): WindowTurn {
  const text = clip(turn.text, MAX_TURN_CHARS)
  const sentences = parseTurn({ text, session: turn.session, turn: index }).map(({ phrase }) => phrase)
  return { ...turn, text, index, sentences, segments: joinSentences(text, sentences), isIntact: text === turn.text }
}

function joinSentences(text: string, sentences: readonly Range[]): Segment[] {
  const segments: Range[] = []
  for (const { start, end } of sentences) {
    const last = segments.at(-1)
    if (last && end - last.start <= PASSAGE_CHARS && !/\p{L}/u.test(text.slice(last.end, start))) last.end = end
    else segments.push({ start, end })
  }
  return segments.map(({ start, end }) => ({ start, end, find: quoteFinder(text.slice(start, end)) }))
}

function toPassages(turn: WindowTurn): string[] {
  const passages: string[] = []
  for (const { start, end } of turn.segments) {
    const [last, segment] = [passages.at(-1), turn.text.slice(start, end)]
    if (last && last.length + segment.length <= PASSAGE_CHARS) passages[passages.length - 1] = `${last}\n\n${segment}`
    else passages.push(segment)
  }
  return passages
}

function findIn(turn: WindowTurn, quote: string): QuoteMatch | undefined {
  for (const segment of turn.segments) {
    const range = segment.find(quote)
    if (!range) continue
    const [from, to] = [segment.start + range.start, segment.start + range.end]
    const start = Math.min(from, turn.sentences.find(({ end }) => end > from)?.start ?? from)
    const end = Math.max(to, turn.sentences.findLast(({ start }) => start < to)?.end ?? to)
    const place = { session: turn.session, turn: turn.index, ...(turn.isIntact && { start, end }) }
    return { words: turn.text.slice(from, to), evidence: { quote: turn.text.slice(start, end), ...place } }
  }
  return undefined
}
