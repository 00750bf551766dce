import type { Call, Result } from '../../events/call.js'
import type { JsonObject } from '../fields.js'

/**
 * An agent program with hooks, such as Claude Code.
 *
 * To add one, write a file beside this one that exports a `Host`, and add it to `HOSTS` in index.ts. `hook`, `init`,
 * `uninstall`, `doctor` and the help all work from that list. claude-code.ts is a good model, and protocol.ts
 * has the readers and answers that hosts share. Only the reading of a call's result differs in every host. Leave out
 * the optional members at first. To test it, send its events in hosts.test.ts.
 *
 * Every hook loads every host, so load a package or a slow built-in module with `await import()`.
 */
export interface Host {
  /** As in `hardwon hook NAME`. */
  name: string
  /** The name that people know it by. */
  title: string
  /** The events that Hardwon uses, by the value of `hook_event_name`. `init` adds a hook for each. */
  events: Record<string, EventReader>
  /** Rewrites a hook's input before its event is read, for a host whose fields are not named as Claude Code's are. */
  normalise?(payload: JsonObject): JsonObject
  /** Waits until the transcript has what the event's reader will look for. */
  awaitLog?(payload: JsonObject): Promise<void>
  /** The JSON that the hook prints. It must never grant a permission or ask for one. */
  answer(response: HookResponse, payload: JsonObject): object
  /** The JSON that makes a turn go on, for a host whose events have a `stop`. By default Claude Code's `block`. */
  answerAtStop?(response: HookResponse, payload: JsonObject): object
  /** The JSON that shows the user a warning, and decides nothing about a call. By default a `systemMessage`. */
  warning?(text: string): object
  /** The only events at which the host shows a warning. By default all but `SessionEnd`. */
  warnsAt?: string[]
  /**
   * For a host that can show the user a line only with a hold: the JSON that does so. Any other is given its notices as
   * it is given warnings.
   */
  noticeWithHold?(hold: HookResponse, notice: string): object
  /** For a host that also runs the hooks in Claude Code's settings: whether an input is its own. */
  hasSent?(payload: JsonObject): boolean
  /** When the store's maintenance runs: `turnEnd` if the host reports that, else `start` or `prompt`, else never. */
  tidiesAt: HookEvent['kind'][]
  setup: HostSetup
}

/** Reads a hook's input. It returns undefined if there is nothing to do. */
export type EventReader = (payload: JsonObject) => HookEvent | undefined

/** A hook event, in terms that all hosts share. A `log` is the path of the session's transcript. */
export type HookEvent = { cwd?: string } & (
  | { kind: 'start'; session: string; isAfterCompaction: boolean }
  | { kind: 'compaction'; session: string }
  | ({ kind: 'prompt' } & Prompt)
  | { kind: 'reply'; session: string; text?: string }
  | { kind: 'before'; call: Call; reminds?: boolean }
  | { kind: 'after'; calls: FinishedCall[]; refusal?: Refusal }
  | { kind: 'turnEnd'; log?: string; stop?: Stop }
)

export interface Prompt {
  prompt: string
  session: string
  log?: string
  /** False for what a host or a parent agent sends in the user's place. */
  isFromUser: boolean
  /** False where the model would not see the answer. */
  takesContext: boolean
  /** The agent's words that it answers, for a host that has not reported them before. */
  reply?: string
}

/** The main agent means to end its turn, and a hook's answer can make it go on. */
export interface Stop {
  session: string
  /** The agent's last words. */
  reply?: string
  /** A hook has already made this turn go on. Another answer could start a loop. */
  wasContinued: boolean
}

export interface FinishedCall {
  call: Call
  result: Result
}

/** The user refused a call and said why, which no prompt event reports. */
export interface Refusal {
  call: Call
  words: string
  /** Set where a tool's output could pass for a refusal. Only what this transcript says is then believed. */
  log?: string
}

/** A `hold` stops the call, or the end of the turn, and gives its reason; `context` is only shown to the model. */
export interface HookResponse {
  kind: 'hold' | 'context'
  text: string
}

/** How `init` installs Hardwon in a host, and how `doctor` checks it. */
export interface HostSetup {
  /** The host's programs. It counts as in use if one is on PATH, or if its settings folder exists. */
  programs: string[]
  /** The host's settings folder. */
  folder(level: SettingsLevel, places: Places): string
  /** For a host that takes a project's settings from where it was started, the variable that names that folder to a hook. */
  projectVariable?: string
  /** The file that gets the hooks, relative to the folder. */
  file: string
  /** What goes into the file: hooks among other settings, or a compiled module of this folder as the whole file. */
  content: HookEntries | { plugin: string }
  /** The folder in which the host looks for skills. Without one, it gets no skill. */
  skillsFolder?(level: SettingsLevel, places: Places): string
  /** Whether Hardwon's plugin is installed, given the user's settings folder. It has the hooks too. */
  hasPlugin?(folder: string, readSettings: InstalledHooks['readSettings']): boolean | Promise<boolean>
  /** What the user still has to do in the host after `init`. */
  nextStep?(level: SettingsLevel): string | undefined
  /** Finds what keeps the host from running the installed hooks. It must change nothing, and never grant trust. */
  findProblems?(installed: InstalledHooks): SetupProblem[] | Promise<SetupProblem[]>
}

export type SettingsLevel = 'user' | 'project'

/** Where settings are looked for. */
export interface Places {
  home: string
  /** The top of the current checkout, else the current folder. */
  project: string
  env: NodeJS.ProcessEnv
}

/** Entries for the lists under `hooks` in a JSON file. */
export interface HookEntries {
  entry(command: string, event: string): JsonObject
  /** By event. */
  modes?: Record<string, HookMode>
  /** Top-level settings without which the host rejects the file. */
  required?: JsonObject
}

/**
 * An option in a hook's command, for a host that records successes while the agent goes on.
 * - `check`: the hook also gives a call's reminders, which would come too late from the background. The launcher passes a
 *   read of something that exists by itself, if the session has no written rule that could be about it.
 * - `background`: the host does not wait for this hook, so the session's next one does.
 * - `rejected`: the launcher starts Node only if the input may tell of a rejected call.
 */
export type HookMode = 'check' | 'background' | 'rejected'

export interface InstalledHooks {
  /** Missing for the plugin's. */
  file?: string
  level: SettingsLevel
  places: Places
  /** The host's settings folder at each level. */
  folders: Record<SettingsLevel, string>
  /** Reads a settings file, by default as JSON with comments. A missing or broken one reads as empty. */
  readSettings(file: string, parse?: (text: string) => unknown): JsonObject
}

export interface SetupProblem {
  detail: string
  remedy: string
}
