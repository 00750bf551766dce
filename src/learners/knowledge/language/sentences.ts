// Parses turns and instruction files into sentences and clauses, each with its surroundings.

import type { Call } from '../../../events/call.js'
import type { Turn } from '../../../events/turn.js'
import { MAX_TURN_CHARS } from '../limits.js'
import { ownLines } from './authorship.js'
import { dictatedText, dictatesList, dictatesPrevious } from './dictation.js'
import { type Genre, genreOf } from './genre.js'
import { CONVERSATIONAL } from './lexicon.js'
import { type Block, groupBlocks, markPastedLines, parseLines } from './markdown.js'
import { directiveForce, type Force, isQuestion } from './mood.js'
import { type Phrase, type SourceText, splitSentences, toPhrase } from './phrase.js'
import { type PlainWording, plainWording } from './spoken.js'

/** A turn, with the tool call that the user refused in it, if any. */
export interface ConversationTurn extends Turn {
  refused?: Pick<Call, 'tool' | 'input'>
}

/** What is known about the turn or file that a sentence is in. */
export interface SourceContext {
  /** In a `file` every rule is meant to last, and in a `chat` few are. `prose` is a turn that reads like a file. */
  register: 'file' | 'prose' | 'chat'
  genre?: Genre
  /** Someone asked to have these very words kept, so they need not show that they last. */
  isKept?: boolean
  /** The number of earlier user turns in the session, to tell how far apart two sentences are. */
  position: number
  refused?: ConversationTurn['refused']
  /** The assistant's turn just before. */
  reply?: SourceText
}

/** A sentence in its surroundings. */
export interface Sentence {
  phrase: Phrase
  clauses: readonly Clause[]
  block: Block
  context: SourceContext
  /** The heading above it. */
  heading?: Phrase
  /** For a heading, the last one before it that is not a numbered step. */
  parent?: Phrase
  /** For a list item, the sentence that introduces the list with a colon. */
  intro?: Phrase
  /** The nearest heading, lead-in or list item that it is under. */
  lead?: Phrase
  /** Whether the user asked to have it written down, which marks it as lasting. */
  dictated?: boolean
  /** Set for a sentence of a turn. */
  plain?: PlainWording
}

/** What separates a clause from the one before it. */
export type Separator = 'stop' | 'dash' | 'semicolon' | 'colon' | 'cell'

/** A part of a sentence between strong punctuation. */
export interface Clause {
  phrase: Phrase
  sentence: Sentence
  separator: Separator
  /** Set if the clause is a directive. */
  force?: Force
  /** The title of its table column. */
  column?: string
}

const SEPARATOR = /; |: | ?— ?| (?:–|--?|→|->|=>) | ?\| ?/g

/** The user's sentences, grouped by session. Sessions may be interleaved in the input. */
export function parseSessions(turns: readonly ConversationTurn[]): Sentence[][] {
  const sessions = new Map<string, { said: Sentence[][]; reply?: SourceText }>()
  turns.forEach(({ role, text, session, refused }, turn) => {
    const state = sessions.get(session) ?? { said: [] }
    const source = { text, session, turn }
    if (role === 'user')
      state.said.push(parseTurn(source, { position: state.said.length, refused, reply: state.reply }))
    sessions.set(session, { said: state.said, reply: role === 'assistant' ? source : undefined })
  })
  const all = Array.from(sessions.values(), ({ said }) => said.flat())
  all.forEach(markReferred)
  return all
}

/** The sentences of a turn, without pasted and injected text. */
export function parseTurn(source: SourceText, around: Omit<SourceContext, 'register'> = { position: 0 }): Sentence[] {
  const lines = markPastedLines(parseLines(source.text.slice(0, MAX_TURN_CHARS)))
  // A truncated line could say the opposite of the whole line.
  if (source.text.length > MAX_TURN_CHARS) lines.pop()
  const context: SourceContext = { ...around, register: 'prose' }
  const sentences = sentencesIn(source, groupBlocks(around.isKept ? lines : ownLines(lines)), context)
  if (sentences.some(isConversational)) context.register = 'chat'
  if (!context.isKept) context.genre = genreOf(sentences, context.reply !== undefined)
  return sentences.map((sentence, at) => asSpoken(sentence, sentences[at + 1]))
}

export function sentencesIn(source: SourceText, blocks: readonly Block[], context: SourceContext): Sentence[] {
  const sentences: Sentence[] = []
  const outline: { block: Block; lead?: Phrase }[] = []
  let heading: Phrase | undefined
  let parent: Phrase | undefined
  let intro: Phrase | undefined
  blocks.forEach((block, at) => {
    const phrases = block.runs.flatMap((run) => splitSentences(toPhrase(source, run)))
    if (block.kind === 'heading') heading = phrases[0]
    if (block.kind === 'heading' && !/^step \d/.test(heading?.norm ?? '')) parent = heading
    if (block.kind !== 'item') intro = undefined
    while (outline.length > 0 && !isUnder(block, outline.at(-1)?.block as Block, blocks[at - 1])) outline.pop()
    const above = outline.at(-1)?.lead
    phrases.forEach((phrase, index) => {
      const lead = phrases[index - 1]?.norm.endsWith(':') ? phrases[index - 1] : above
      sentences.push(withClauses({ phrase, block, context, heading, parent, intro, lead }))
    })
    const last = phrases.at(-1)
    if (block.kind === 'paragraph' && last?.norm.endsWith(':')) intro = last
    if (last && isLeadIn(last)) outline.push({ block, lead: last })
    else if (block.kind === 'heading' || block.kind === 'item') outline.push({ block, lead: phrases[0] ?? above })
  })
  return sentences
}

/** Whether a sentence announces what follows it, or is a title in bold. */
export function isLeadIn({ norm, source, start, end }: Phrase): boolean {
  const isTitle = source.text.startsWith('\n**', start - 3) && source.text.startsWith('**', end) && !norm.endsWith('.')
  return isTitle || /[:：]$|\b(?:the following|below)\b/.test(norm)
}

/** Whether a block belongs to an earlier heading, lead-in or list item. */
function isUnder(block: Block, earlier: Block, previous: Block | undefined): boolean {
  if (block.kind === 'heading') return earlier.kind === 'heading' && (earlier.level ?? 2) < (block.level ?? 2)
  if (earlier.kind !== 'paragraph') return earlier.kind === 'heading' || earlier.indent < block.indent
  if (block.kind === 'paragraph' && block.indent <= earlier.indent)
    return previous === earlier && earlier.code.length === 0
  return earlier.indent <= block.indent && (earlier.code.length === 0 || earlier.indent < block.indent)
}

function withClauses(fields: Omit<Sentence, 'clauses'>): Sentence {
  const sentence: Sentence = { ...fields, clauses: [] }
  sentence.clauses = splitClauses(sentence)
  return sentence
}

/** Splits a sentence at dashes, semicolons, colons and the bars of a table row. */
function splitClauses(sentence: Sentence): Clause[] {
  const { phrase: whole, block } = sentence
  const { topLevel } = whole
  const marks = [...topLevel.matchAll(SEPARATOR)].filter(
    (mark) => !isArgument(topLevel, mark) && (block.kind === 'row' || !mark[0].includes('|')),
  )
  const rowStart = block.runs[0]?.[0]?.start ?? whole.start
  return [undefined, ...marks].flatMap((mark, index) => {
    const phrase = whole.cut(mark ? mark.index + mark[0].length : 0, marks[index]?.index)
    if (!phrase.text) return []
    const asks = index === marks.length && isQuestion(topLevel)
    const column =
      block.columns?.[whole.source.text.slice(rowStart, Math.min(phrase.start, rowStart + 2000)).split('|').length - 1]
    return {
      phrase,
      sentence,
      separator: mark ? separatorType(mark[0]) : 'stop',
      force: asks ? undefined : directiveForce(phrase.topLevel),
      column,
    }
  })
}

/** The `--` in `git checkout -- file` and `npm test -- --watch` is not punctuation. */
function isArgument(topLevel: string, mark: RegExpExecArray): boolean {
  return mark[0] === ' -- ' && /^(?:-|\S{0,80}[./]\w|\.)/.test(topLevel.slice(mark.index + mark[0].length))
}

function separatorType(mark: string): Separator {
  if (mark.includes('|')) return 'cell'
  if (mark.startsWith(';')) return 'semicolon'
  return mark.startsWith(':') ? 'colon' : 'dash'
}

function isConversational({ phrase }: Sentence): boolean {
  return /^[a-z]+[ ,']/.test(phrase.text) || isQuestion(phrase.norm) || CONVERSATIONAL.test(phrase.norm)
}

/** Whether words are from a conversation, and so must show that they outlast the task. */
export function isTalk({ register, isKept }: SourceContext): boolean {
  return register !== 'file' && !isKept
}

/** A sentence of a turn with its plain wording. One that dictates words is cut down to them. */
function asSpoken(sentence: Sentence, next: Sentence | undefined): Sentence {
  const words = dictatedText(sentence.phrase)
  const isListed = sentence.intro !== undefined && dictatesList(sentence.intro)
  const phrase = words ?? sentence.phrase
  const plain = plainWording(phrase.text, next?.phrase.text)
  if (words) return withClauses({ ...sentence, phrase, plain, dictated: true })
  return Object.assign(sentence, { plain }, isListed && { dictated: true })
}

/** Marks the sentence that `Remember that` refers to, which may end the user's turn before. */
function markReferred(sentences: readonly Sentence[]): void {
  sentences.forEach(({ phrase, context }, at) => {
    const previous = sentences[at - 1]
    if (!previous || context.position - previous.context.position > 1 || !dictatesPrevious(phrase)) return
    // After a reply, `that` is as likely to be what the assistant found.
    const isMeant = previous.context === context || previous.clauses.some(({ force }) => force && force !== 'task')
    if (isMeant && !isQuestion(previous.phrase.norm) && previous.phrase.text.split(' ').length > 2)
      previous.dictated = true
  })
}

/** The sentences of words that are meant to last, as those of a file are. */
export function parseStatement(source: SourceText): Sentence[] {
  return sentencesIn(source, groupBlocks(parseLines(source.text)), { register: 'file', position: 0 })
}
