// Decides whether the tellings of one subject amount to a lesson, and which of them says it best.

import type { StoredTurn } from '../../../store/tables/knowledge-turns.js'
import { contentStems } from '../language/lexicon.js'
import { isShortEnough, mayTell, type Subject, type Telling, tellingsIn, toLowerCase } from './tellings.js'

export type TellingInTurn = Telling & { turn: StoredTurn }

/** The same request, made in several sessions. */
export interface Group {
  subject: Subject
  /** Oldest first. */
  tellings: TellingInTurn[]
  /** The one that says it best. */
  best: TellingInTurn
  /** The words of `best` if they can stand for all, or else the practice's. */
  text: string
  confidence: number
}

/** What a group needs, where a session counts 1, or 1.5 if it had a reminder or a ban. */
const MIN_WEIGHT = { practice: 2, other: 3 }
/** A session whose only message is longer than this was most likely started by a script. */
const MAX_LONE_TURN_CHARS = 120
/** Comparing tellings is quadratic, and this many show what is typical. */
const COMPARED = 40
/** `Fix lint` says less than the practice's wording does. */
const MIN_OWN_WORDS = 3
/** Words that point at something that a later session does not have. */
const POINTS_BACK = /\b(?:this|that|these|those|it|them|here|there|above|ones?)\b|https?:|#\d/i
const TOPIC = /(?<=\S \S+) (?:for|about|regarding) .+\.$/

/** For each subject, its group among one person's turns, if it has one. The caller may pause between them. */
export function* findGroups(subjects: readonly Subject[], turns: readonly StoredTurn[]): Generator<Group | undefined> {
  const typed = withoutScripts(turns)
    .filter(({ text }) => isShortEnough(text))
    .map((turn) => ({ turn, lowered: toLowerCase(turn.text) }))
  for (const subject of subjects) {
    const tellings = typed
      .filter(({ lowered }) => mayTell(lowered, subject))
      .flatMap(({ turn }) => tellingsIn(turn.text).map((telling) => ({ ...telling, turn })))
      .filter((telling) => telling.subject.key === subject.key)
      .sort((a, b) => a.turn.at.localeCompare(b.turn.at) || a.turn.seq - b.turn.seq)
    const weight = weightOf(tellings)
    const isLesson = weight >= MIN_WEIGHT[subject.practice ? 'practice' : 'other']
    yield isLesson ? toGroup(subject, tellings, weight) : undefined
  }
}

function toGroup(subject: Subject, tellings: TellingInTurn[], weight: number): Group {
  const best = mostTypical(tellings)
  const text = subject.practice && !standsAlone(best, tellings) ? subject.practice.wording : sharedPart(best, tellings)
  return { subject, tellings, best, text, confidence: confidenceFor(weight, subject) }
}

/** Leaves out what a request was about on one day, as in `add a todo for the cache`. A ban keeps its limits. */
function sharedPart(best: TellingInTurn, tellings: readonly TellingInTurn[]): string {
  const topic = best.mood === 'ban' ? null : TOPIC.exec(best.text)
  if (!topic) return best.text
  const stems = [...contentStems(topic[0])]
  const sharing = tellings.filter(({ text }) => stems.some((stem) => contentStems(text).has(stem)))
  return 2 * sharing.length > tellings.length ? best.text : `${best.text.slice(0, topic.index)}.`
}

/** An instruction that other tellings repeat word for word is no detail of one task, and may name the project's tool. */
function standsAlone(best: TellingInTurn, tellings: readonly TellingInTurn[]): boolean {
  const stems = [...contentStems(best.text)]
  const alike = tellings.filter(({ text }) => stems.every((stem) => contentStems(text).has(stem)))
  const isUsual = new Set(alike.map(({ turn }) => turn.session)).size > 1 && 2 * alike.length > tellings.length
  return best.instructs && isUsual && stems.length >= MIN_OWN_WORDS && !POINTS_BACK.test(best.text)
}

/** Whether a telling says no more than the others do, apart from one word. */
export function isPlain(telling: TellingInTurn, { tellings }: Group): boolean {
  const others = contentStems(tellings.flatMap((each) => (each === telling ? [] : each.text)).join(' '))
  return [...contentStems(telling.text)].filter((stem) => !others.has(stem)).length <= 1
}

function withoutScripts(turns: readonly StoredTurn[]): StoredTurn[] {
  const lengths = new Map<string, number>()
  for (const { session } of turns) lengths.set(session, (lengths.get(session) ?? 0) + 1)
  return turns.filter(({ session, text }) => text.length <= MAX_LONE_TURN_CHARS || lengths.get(session) !== 1)
}

function weightOf(tellings: readonly TellingInTurn[]): number {
  const sessionsOf = (some: readonly TellingInTurn[]): number => new Set(some.map(({ turn }) => turn.session)).size
  const sessions = sessionsOf(tellings)
  const stressed = sessionsOf(tellings.filter(({ mood }) => mood === 'reminder' || mood === 'ban'))
  return sessions < 2 ? 0 : sessions + stressed / 2
}

/** From about five sessions on, a group ranks above any single statement. A bare verb and object is less sure. */
function confidenceFor(weight: number, { practice }: Subject): number {
  return Math.round(100 - 70 / (practice ? weight : weight / 1.5)) / 100
}

/** Prefers an instruction that stands alone, and then the words that the others use most. */
function mostTypical(tellings: readonly TellingInTurn[]): TellingInTurn {
  const sample = tellings.slice(0, COMPARED).map((telling) => ({ telling, stems: contentStems(telling.text) }))
  const scored = sample.map(({ telling, stems }) => {
    const overlaps = sample.map((other) => {
      const shared = [...stems].filter((stem) => other.stems.has(stem)).length
      return (2 * shared) / (stems.size + other.stems.size || 1)
    })
    const typicality = overlaps.reduce((sum, each) => sum + each, 0) / sample.length
    return { telling, score: typicality + (telling.instructs ? 1 : 0) - (POINTS_BACK.test(telling.text) ? 0.15 : 0) }
  })
  return scored.reduce((best, each) => (each.score > best.score ? each : best)).telling
}
