import type { Call } from '../../../events/call.js'
import type { Turn } from '../../../events/turn.js'
import { MAX_TURN_CHARS } from '../limits.js'
import { CONVERSATIONAL, pattern } from './lexicon.js'
import { type Block, groupBlocks, INJECTED_TAG, type Line, markPastedLines, OWN_TAG, splitLines } from './markdown.js'
import { directiveForce, type Force, isQuestion } from './mood.js'
import { type Phrase, type SourceText, splitSentences, toPhrase } from './phrase.js'

/** A turn, with the call that the user was refusing as they spoke. */
export interface SpokenTurn extends Turn {
  refused?: Pick<Call, 'tool' | 'input'>
}

/** What is known of the turn or file that a sentence stands in. */
export interface SourceContext {
  /** In a `file` everything is meant to last; in a `chat` little is; `prose` is a turn that reads like a file. */
  register: 'file' | 'prose' | 'chat'
  /** Counts the user's turns in the session, to tell how far apart two sentences are. */
  position: number
  refused?: SpokenTurn['refused']
  /** The assistant's turn just before. */
  reply?: SourceText
}

/** A sentence in its surroundings. */
export interface Sentence {
  phrase: Phrase
  block: Block
  setting: SourceContext
  /** The heading above it. */
  heading?: Phrase
  /** For a heading, the last one before it that is not a numbered step. */
  parent?: Phrase
  /** For a list item, the sentence that introduces the list with a colon. */
  intro?: Phrase
  /** Whether the user asked to have it written down, which makes it last. */
  dictated?: boolean
}

/** What follows such a line is one job's plan, a summary that a model wrote, or a program's prompt. */
const PLAN_OPENING = pattern`^(?:#{1,3} (?:\w+ )?plan\b|(?:please )?(?:implement|execute|follow|here(?:'s| is)) (?:the|this
  |my) (?:following |approved )?plan\b|this session is being continued
  |you are an? (?:\w+ ){0,3}(?:assistant|agent)\b)`

function sentencesIn(source: SourceText, lines: readonly Line[], setting: SourceContext): Sentence[] {
  const sentences: Sentence[] = []
  let heading: Phrase | undefined
  let parent: Phrase | undefined
  let intro: Phrase | undefined
  for (const block of groupBlocks(lines)) {
    const phrases = block.runs.flatMap((run) => splitSentences(toPhrase(source, run)))
    if (block.kind === 'heading') heading = phrases[0]
    if (block.kind === 'heading' && !/^step \d/.test(heading?.shape ?? '')) parent = heading
    if (block.kind !== 'item') intro = undefined
    for (const phrase of phrases) sentences.push({ phrase, block, setting, heading, parent, intro })
    if (block.kind === 'paragraph' && phrases.at(-1)?.shape.endsWith(':')) intro = phrases.at(-1)
  }
  return sentences
}

function isChatty({ phrase }: Sentence): boolean {
  return /^[a-z]+[ ,']/.test(phrase.text) || isQuestion(phrase.shape) || CONVERSATIONAL.test(phrase.shape)
}

/** The sentences of a turn that are the speaker's own. */
export function parseTurn(source: SourceText, around: Omit<SourceContext, 'register'> = { position: 0 }): Sentence[] {
  const lines = markPastedLines(splitLines(source.text.slice(0, MAX_TURN_CHARS), INJECTED_TAG))
  // A line that the limit cut short could say the opposite of the whole.
  if (source.text.length > MAX_TURN_CHARS) lines.pop()
  const plan = lines.findIndex((line) => line.origin === 'prose' && PLAN_OPENING.test(line.text.toLowerCase()))
  const setting: SourceContext = { ...around, register: 'prose' }
  const sentences = sentencesIn(source, plan < 0 ? lines : lines.slice(0, plan), setting)
  if (sentences.some(isChatty)) setting.register = 'chat'
  return sentences.map((sentence) => {
    const phrase = dictatedIn(sentence.phrase)
    return phrase ? { ...sentence, phrase, dictated: true } : sentence
  })
}

/** The sentences of an instruction file. */
export function parseInstructionFile(source: SourceText): Sentence[] {
  return sentencesIn(source, splitLines(source.text, OWN_TAG), { register: 'file', position: 0 })
}

/** The user's sentences, session by session. Sessions may be interleaved; nothing is bound across two of them. */
export function parseSessions(turns: readonly SpokenTurn[]): Sentence[][] {
  const sessions = new Map<string, { said: Sentence[][]; reply?: SourceText }>()
  turns.forEach(({ role, text, session, refused }, turn) => {
    const state = sessions.get(session) ?? { said: [] }
    const source = { text, session, turn }
    if (role === 'user')
      state.said.push(parseTurn(source, { position: state.said.length, refused, reply: state.reply }))
    sessions.set(session, { said: state.said, reply: role === 'assistant' ? source : undefined })
  })
  return Array.from(sessions.values(), ({ said }) => said.flat())
}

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

/** What joins a clause to the one before it. */
export type Joint = 'stop' | 'dash' | 'semicolon' | 'colon' | 'cell'

/** A part of a sentence between strong punctuation. */
export interface Clause {
  phrase: Phrase
  sentence: Sentence
  joint: Joint
  /** Set when the clause tells someone what to do. */
  force?: Force
  /** The title of its table column. */
  column?: string
}

const JOINT = /; |: | ?— ?| (?:–|--?|→|->|=>) | ?\| ?/g

function jointOf(mark: string): Joint {
  if (mark.includes('|')) return 'cell'
  if (mark.startsWith(';')) return 'semicolon'
  return mark.startsWith(':') ? 'colon' : 'dash'
}

/** `git checkout -- file` and `npm test -- --watch` hold no dash of punctuation. */
function isArgument(outline: string, mark: RegExpExecArray): boolean {
  return mark[0] === ' -- ' && /^(?:-|\S{0,80}[./]\w|\.)/.test(outline.slice(mark.index + mark[0].length))
}

/** Lessons and facts each ask for a sentence's clauses. */
const known = new WeakMap<Sentence, readonly Clause[]>()

/** Splits a sentence at dashes, semicolons, colons and the bars of a table row. */
export function clausesOf(sentence: Sentence): readonly Clause[] {
  const clauses = known.get(sentence) ?? split(sentence)
  known.set(sentence, clauses)
  return clauses
}

function split(sentence: Sentence): Clause[] {
  const { phrase: whole, block } = sentence
  const { outline } = whole
  const marks = [...outline.matchAll(JOINT)].filter(
    (mark) => !isArgument(outline, mark) && (block.kind === 'row' || !mark[0].includes('|')),
  )
  const rowStart = block.runs[0]?.[0]?.start ?? whole.start
  return [undefined, ...marks].flatMap((mark, index) => {
    const phrase = whole.cut(mark ? mark.index + mark[0].length : 0, marks[index]?.index)
    if (!phrase.text) return []
    const asks = index === marks.length && isQuestion(outline)
    const column =
      block.columns?.[whole.source.text.slice(rowStart, Math.min(phrase.start, rowStart + 2000)).split('|').length - 1]
    return {
      phrase,
      sentence,
      joint: mark ? jointOf(mark[0]) : 'stop',
      force: asks ? undefined : directiveForce(phrase.outline),
      column,
    }
  })
}
