import type { Call, Result } from '../../events/call.js'
import type { JsonObject } from '../fields.js'

/** An agent program with hooks. Every hook loads the list of these, so whatever is slow in one loads on demand. */
export interface Host {
  /** As in `hardwon hook NAME`. */
  name: string
  title: string
  /** What a hook's input asks of Hardwon. Nothing, for an event that it has no use for. */
  read(payload: JsonObject): Moment | undefined
  /** The host's way to say it. Never an answer that grants a permission or asks for one. */
  answer(speech: Speech, payload: JsonObject): object
  /** The host whose rules apply, when another one is running this one's hooks. Nothing means: stay silent. */
  actualHost?(payload: JsonObject): Host | undefined
  /** When the store's upkeep is done: at the end of a turn if the host tells of that, and never at a call. */
  tidiesAt: Moment['kind'][]
  setup: Setup
}

export interface Outcome {
  call: Call
  result: Result
}

/** A hook event, in terms that all hosts share. A `log` is the session's transcript. */
export type Moment = { cwd?: string } & (
  | { kind: 'start' }
  | { kind: 'prompt'; prompt: string; session: string; log?: string; takesContext: boolean }
  | { kind: 'before'; call: Call }
  | { kind: 'after'; outcomes: Outcome[] }
  | { kind: 'rest'; log?: string }
)

/** A `hold` stops the call and gives its reason; `context` is only shown to the model. */
export interface Speech {
  kind: 'hold' | 'context'
  text: string
}

export type Level = 'user' | 'project'

/** Where settings are looked for. */
export interface Places {
  home: string
  /** The top of the current checkout, else the current folder. */
  project: string
  env: NodeJS.ProcessEnv
}

/** How Hardwon gets into a host. */
export interface Setup {
  /** Its programs. One on PATH shows that the host is in use, as does its settings folder. */
  programs: string[]
  folder(level: Level, places: Places): string
  /** Relative to the folder. */
  file: string
  /** What goes into the file: hooks among other settings, or a plugin that is the whole file. */
  content: HookEntries | { plugin: string }
  /** What the user still has to do in the host after `init`. */
  nextStep?(level: Level): string | undefined
  /** What keeps the host from running the hooks in `file`. It only looks, and never grants trust. */
  obstacles?(installed: { file: string; level: Level }, places: Places): Promise<Obstacle[]>
}

/** Entries for the lists under `hooks` in a JSON file. */
export interface HookEntries {
  events: string[]
  entry(command: string, event: string): JsonObject
  /** Top-level settings without which the host rejects the file. */
  required?: JsonObject
}

export interface Obstacle {
  problem: string
  cure: string
}
