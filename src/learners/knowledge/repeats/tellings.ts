// Finds the requests in a turn that could be a lesson if they came again, and gives each the subject that other
// wordings of it would have.

import { memoized } from '../../../events/memo.js'
import { wordSet } from '../../../events/text/word-set.js'
import { contentStems, isFunctionWord, isVerb, splitWords, TEMPORARY } from '../language/lexicon.js'
import type { Range } from '../language/phrase.js'
import { parseTurn } from '../language/sentences.js'
import { PRACTICES, type Practice } from './practices.js'
import { type Mood, type Request, splitRequests } from './requests.js'

/** What tellings have in common: a listed practice, or else a verb and its object. */
export type Subject = { key: string; practice: Practice } | { key: string; practice?: undefined; object: string[] }

/** A request that may be one of several on its subject. The range is that of its words in the turn. */
export interface Telling extends Range {
  subject: Subject
  mood: Mood
  /** Its words as a sentence of their own, less any `can you` before the verb. */
  text: string
  /** The text is an instruction, where another may be a question or a complaint. */
  instructs: boolean
}

/** A longer turn is a specification or pasted text, and a longer request describes one piece of work. */
const MAX_CHARS = { turn: 2000, request: 200 }
const MAX_OBJECT_WORDS = 2
/** A project's latest turns are searched again for each of its logs, and the logs of some ten projects may alternate. */
const CACHED_TURNS = 20_000

/** Verbs that take almost any object, each with those that ask for the same. */
const GENERAL_VERBS = new Map(
  [
    'use activate invoke consult follow apply',
    'update adapt refresh sync regenerate',
    'add include write put',
    'remove delete drop clean',
    'run perform execute rerun',
  ].flatMap((line) => line.split(' ').map((verb, _, [first]) => [verb, first as string] as const)),
)

/** These ask for the work itself or steer the conversation, however often they are said. Their bans still count. */
const ROUTINE_VERBS = wordSet(`fix review check double double-check look take explain show tell give help let see find
  search list read open start stop continue proceed resume finish try retry go get make create implement build debug
  investigate address resolve handle change move rename refactor replace revert undo switch commit push pull fetch merge
  rebase checkout stash amend squash deploy release publish ship install test verify validate analyse analyze compare
  summarise summarize think consider plan discuss talk work wait press click say ask answer know want need restart`)
/** What follows `don't` in small talk. */
const IDLE_BANS = wordSet('know think see understand want need like care worry mind remember get bother')

/** Words that name no particular thing. */
const VAGUE = contentStems(`change file thing stuff something anything everything way new same other another few simple
  quick latest current local md mind going`)
/** Too common to tell one `add` or `update` from another. */
const EVERYDAY =
  contentStems(`code fix issue problem bug error comment branch pr commit test option line function method
  command app server dev script section prompt task`)

const IMPLIED_VERBS = ['update', 'add', 'run']
/** A turn with one of these may ask for a practice without its verb. */
const VERBLESS = /forg[eo]t|remember|sure\b/
const OPENINGS = PRACTICES.map(({ asks, bans }) => ({ asks: atStart(asks), bans: atStart(bans) }))

/** The tellings in a turn, at most one of each subject. */
export function tellingsIn(turn: string): readonly Telling[] {
  return isShortEnough(turn) ? readTurn(turn) : []
}

export function isShortEnough(turn: string): boolean {
  return turn.length <= MAX_CHARS.turn
}

const readTurn = memoized((turn: string): readonly Telling[] => {
  const found = new Map<string, Telling>()
  for (const { phrase, block } of parseTurn({ text: turn, session: '', turn: 0 })) {
    if (block.kind === 'heading' || block.kind === 'row') continue
    for (const request of splitRequests(phrase)) {
      const subject = subjectOf(request)
      if (subject && !found.has(subject.key)) found.set(subject.key, toTelling(request, subject))
    }
  }
  return [...found.values()]
}, CACHED_TURNS)

/** Much quicker than parsing. It takes a turn as `toLowerCase` gives it. */
export function mayTell(turn: string, subject: Subject): boolean {
  if (!subject.practice) return subject.object.every((stem) => turn.includes(stem))
  const { asks, hints, bans } = subject.practice
  return VERBLESS.test(turn) || [asks, hints, bans].some((wording) => wording?.test(turn))
}

export function toLowerCase(text: string): string {
  return text.toLowerCase().replaceAll('’', "'")
}

function subjectOf(request: Request): Subject | undefined {
  const { said, action, mood } = request
  if (said.text.length > MAX_CHARS.request || TEMPORARY.test(said.norm)) return undefined
  const [all, asked] = [toLowerCase(said.text), toLowerCase(action.text)]
  // `Don't forget the changelog` leaves out its verb.
  const readings =
    mood === 'reminder' && VERBLESS.test(all) ? [asked, ...IMPLIED_VERBS.map((verb) => `${verb} ${asked}`)] : [asked]
  const practice = PRACTICES.find(({ hints }, at) => {
    const { asks, bans } = OPENINGS[at] ?? {}
    return mood === 'ban' ? bans?.test(asked) : readings.some((each) => asks?.test(each)) || hints?.test(all)
  })
  if (practice) return { key: practice.name, practice }
  return mood === 'question' || mood === 'remark' ? undefined : verbAndObject(asked, mood === 'ban')
}

function verbAndObject(asked: string, isBan: boolean): Subject | undefined {
  const words = splitWords(asked)
  const [first = '', ...rest] = /ly$/.test(words[0] ?? '') && !isVerb(words[0] ?? '') ? words.slice(1) : words
  if (isFunctionWord(first) || (isBan ? IDLE_BANS : ROUTINE_VERBS).has(first)) return undefined
  const general = GENERAL_VERBS.get(first)
  const object = objectIn(rest).filter((stem) => !VAGUE.has(stem) && !(general && EVERYDAY.has(stem)))
  if (object.length === 0) return undefined
  return { key: [isBan ? 'not' : 'do', ...contentStems(general ?? first), ...object].join(' '), object }
}

/** The stems of the first run of content words, if it follows the verb closely. */
function objectIn(words: readonly string[]): string[] {
  const isBreak = (word: string): boolean => isFunctionWord(word) || /ly$|^pl[sz]$/.test(word)
  const start = words.findIndex((word) => !isBreak(word))
  if (start < 0 || start > 2 || words.slice(0, start).some((word) => /^(?:it|this|that|them|from)$/.test(word)))
    return []
  const end = words.findIndex((word, at) => at > start && isBreak(word))
  const run = words.slice(start, end < 0 ? undefined : end)
  return [...contentStems(run.slice(0, MAX_OBJECT_WORDS).join(' '))]
}

function toTelling({ said, action, mood }: Request, subject: Subject): Telling {
  const isImperative = mood !== 'ban' && mood !== 'question' && isVerb(action.norm.split(' ', 1)[0] ?? '')
  const words = isImperative ? action.text : said.text
  const asks = !isImperative && (mood === 'question' || /^(?:why|did|do we|have|should|can|could)\b/.test(said.norm))
  // A name such as `pnpm` keeps its spelling.
  const opensWithWord = isImperative || isFunctionWord(said.norm.split(' ', 1)[0] ?? '')
  const text = `${opensWithWord ? words.charAt(0).toUpperCase() + words.slice(1) : words}${asks ? '?' : '.'}`
  return { subject, mood, text, instructs: isImperative || (mood === 'ban' && !asks), start: said.start, end: said.end }
}

function atStart(wording: RegExp | undefined): RegExp | undefined {
  return wording && new RegExp(`^(?:${wording.source})`)
}
