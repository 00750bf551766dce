import type { Call } from '../../../events/call.js'
import type { Turn } from '../../../events/turn.js'
import { dictatedIn } from './dictation.js'
import { isQuestion } from './grammar/mood.js'
import { CHATTING } from './grammar/signs.js'
import { pattern } from './grammar/words.js'
import { MAX_TURN_CHARS } from './limits.js'
import { type Block, blocksOf } from './text/blocks.js'
import { INJECTED_TAG, type Line, linesOf, OWN_TAG } from './text/lines.js'
import { withPastesMarked } from './text/pasted.js'
import type { Phrase, Source } from './text/phrase.js'
import { proseOf } from './text/prose.js'
import { sentencesOf } from './text/sentences.js'

/** A turn, with the call that the user was refusing as they spoke. */
export interface SpokenTurn extends Turn {
  refused?: Pick<Call, 'tool' | 'input'>
}

/** What is known of the turn or file that a sentence stands in. */
export interface Setting {
  /** In a `file` everything is meant to last; in a `chat` little is; `prose` is a turn that reads like a file. */
  register: 'file' | 'prose' | 'chat'
  /** Counts the user's turns in the session, to tell how far apart two sentences are. */
  position: number
  refused?: SpokenTurn['refused']
  /** The assistant's turn just before. */
  reply?: Source
}

/** A sentence in its surroundings. */
export interface Sentence {
  phrase: Phrase
  block: Block
  setting: Setting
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

function sentencesIn(source: Source, lines: readonly Line[], setting: Setting): Sentence[] {
  const sentences: Sentence[] = []
  let heading: Phrase | undefined
  let parent: Phrase | undefined
  let intro: Phrase | undefined
  for (const block of blocksOf(lines)) {
    const phrases = block.runs.flatMap((run) => sentencesOf(proseOf(source, run)))
    if (block.kind === 'heading') heading = phrases[0]
    if (block.kind === 'heading' && !/^step \d/.test(heading?.shape ?? '')) parent = heading
    if (block.kind !== 'item') intro = undefined
    for (const phrase of phrases) sentences.push({ phrase, block, setting, heading, parent, intro })
    if (block.kind === 'paragraph' && phrases.at(-1)?.shape.endsWith(':')) intro = phrases.at(-1)
  }
  return sentences
}

function isChatty({ phrase }: Sentence): boolean {
  return /^[a-z]+[ ,']/.test(phrase.text) || isQuestion(phrase.shape) || CHATTING.test(phrase.shape)
}

/** The sentences of a turn that are the speaker's own. */
export function readTurn(source: Source, around: Omit<Setting, 'register'> = { position: 0 }): Sentence[] {
  const lines = withPastesMarked(linesOf(source.text.slice(0, MAX_TURN_CHARS), INJECTED_TAG))
  // A line that the limit cut short could say the opposite of the whole.
  if (source.text.length > MAX_TURN_CHARS) lines.pop()
  const plan = lines.findIndex((line) => line.origin === 'prose' && PLAN_OPENING.test(line.text.toLowerCase()))
  const setting: Setting = { ...around, register: 'prose' }
  const sentences = sentencesIn(source, plan < 0 ? lines : lines.slice(0, plan), setting)
  if (sentences.some(isChatty)) setting.register = 'chat'
  return sentences.map((sentence) => {
    const phrase = dictatedIn(sentence.phrase)
    return phrase ? { ...sentence, phrase, dictated: true } : sentence
  })
}

/** The sentences of an instruction file. */
export function readFile(source: Source): Sentence[] {
  return sentencesIn(source, linesOf(source.text, OWN_TAG), { register: 'file', position: 0 })
}

/** The user's sentences, session by session. Sessions may be interleaved; nothing is bound across two of them. */
export function readSessions(turns: readonly SpokenTurn[]): Sentence[][] {
  const sessions = new Map<string, { said: Sentence[][]; reply?: Source }>()
  turns.forEach(({ role, text, session, refused }, turn) => {
    const state = sessions.get(session) ?? { said: [] }
    const source = { text, session, turn }
    if (role === 'user') state.said.push(readTurn(source, { position: state.said.length, refused, reply: state.reply }))
    sessions.set(session, { said: state.said, reply: role === 'assistant' ? source : undefined })
  })
  return Array.from(sessions.values(), ({ said }) => said.flat())
}
