// The reflex learner: an intent classifier that answers routine requests without a model. An example is parsed
// (language/), its cues are counted (fold.ts), and a cue that predicts one intent becomes a reflex (induction/).

import type { MemoryContext } from '../../ledger/context.js'
import { type Draft, type DraftBroker, type Drafts, draftTopic } from './drafts.js'
import type { Teaching } from './intake.js'
import {
  type FastPath,
  type LiveTurn,
  type Planner,
  perceive,
  type RaceOptions,
  type ReflexDraft,
  race,
} from './live.js'
import { listReflexes, type ReflexQuery, type ReflexView } from './queries.js'
import { type Answer, respond } from './respond.js'
import { bootstrap, type Feedback, feedback, type Judged, type Taught, teach, teachAll } from './teach.js'

export interface ReflexMethods {
  /** Adds an example, which may turn some of its cues into reflexes. */
  teach(example: Teaching): Promise<Taught>
  /** As `teach`, but quicker for many. If one is invalid, none is stored. */
  teachAll(examples: readonly Teaching[]): Promise<Taught[]>
  /** Loads curated examples as the source `bootstrap`. Each answers at once, and loading it again changes nothing. */
  bootstrap(seeds: readonly Omit<Teaching, 'source'>[]): Promise<Taught[]>
  /** What a request means, or `undefined` if no reflex is sure. It changes nothing. */
  respond(text: string): Promise<Answer | undefined>
  /** Scores the reflexes behind an answer, and retires those that are too often wrong. */
  feedback(feedback: Feedback): Promise<Judged>
  /** Takes a live turn. If a reflex answers it, the draft is published on `drafts`, and returned. */
  perceive(turn: LiveTurn): Promise<ReflexDraft | undefined>
  readonly drafts: Drafts
  /** Races the reflexes against a planner, aborts the loser, and publishes and returns the winner's draft. */
  race(turn: LiveTurn, planner: Planner, options?: RaceOptions): Promise<Draft>
  /** Active reflexes, the best supported first. */
  reflexes(query?: ReflexQuery): Promise<ReflexView[]>
}

/** All views of one open memory share `broker`, and so its subscribers. */
export function reflexMethods(context: MemoryContext, broker: DraftBroker): ReflexMethods {
  const drafts = draftTopic(context, broker)
  const path: FastPath = { source: context.source, respond: (text) => respond(context, text), drafts }
  return {
    teach: (example) => teach(context, example),
    teachAll: (examples) => teachAll(context, examples),
    bootstrap: (seeds) => bootstrap(context, seeds),
    respond: path.respond,
    feedback: (judgement) => feedback(context, judgement),
    perceive: (turn) => perceive(path, turn),
    drafts,
    race: (turn, planner, options) => race(path, turn, planner, options),
    reflexes: (query) => listReflexes(context, query),
  }
}
