// What a call does, in the terms that bindings use. One call may do many things: `sed -i s/a/b/ x.ts` runs a command,
// and edits a file.

import type { Operator } from '../shell/script.js'

interface ActionBase {
  /** The index of the call's step (see `part.ts`) that does it. */
  step: number
  /** The earlier steps of the call that must succeed for this one to run. */
  waitsFor?: number[]
  /**
   * Where it happens: from the top of the checkout, which is `.`, or absolute outside it. Absent if it is not known.
   */
  folder?: string
  /** The branch that it pushes to or creates, else the current one. Absent if it is not known. */
  branch?: string
  /** The added lines, the message, the statement or the arguments. Absent if it is not known. It is never stored. */
  text?: string
}

/** A step may have several: one for each branch of a push, and for each command that it starts, as `xargs` does. */
export interface RunAction extends ActionBase {
  kind: 'run'
  /** With variables and wrappers. A long word is cut. */
  words: string[]
  /** It only looks, like `git stash list`. */
  readOnly?: boolean
  /** It asks for help or a version, and so is no run of its program. */
  asksHelp?: boolean
  /** The branch that it makes the current one. It is empty if that is not known, or is no branch. */
  switchesTo?: string
  /** The variables that the call has set for it beforehand, as `NAME=value`. */
  env?: string[]
  /** Another command of the step starts it, or it stands in `$(…)`. */
  inner?: boolean
  /** What joins it to the step before. */
  operator?: Operator
  /** Each as an operator and a target, such as `2> nul`. */
  redirects?: string[]
  /** The shell does not wait for it. */
  background?: boolean
  /** Its text is only this part of a message. The call does not show the other, or there is none. */
  only?: 'title' | 'body'
}

export interface PathAction extends ActionBase {
  /** A write of a whole file is `create`, though the file may have been there. A move is `delete` and `create`. */
  kind: 'read' | 'edit' | 'create' | 'delete' | 'commit'
  /** From the top of the checkout, or absolute outside it. It may hold a shell's `*`, and `…` for what is not known. */
  path: string
  /** The path may be a folder, and the action is then on all that is in it. */
  recursive?: boolean
}

/** Every call of a tool other than the shell has one. */
export interface ToolAction extends ActionBase {
  kind: 'tool'
  name: string
  /** Its short, plain arguments, by path: `order.id`. */
  args?: Record<string, string>
}

export interface SqlAction extends ActionBase {
  kind: 'sql'
  /** In lower case. */
  verb: string
  /** What a definition is of: `table` in `DROP TABLE`. */
  object?: string
  /** Those that it changes, or for a query those that it reads. In lower case, with a schema if one is written. */
  tables: string[]
}

/** Plain data, so that a session's actions can be stored. */
export type Action = RunAction | PathAction | ToolAction | SqlAction

/** An action without what it has from its place in the call. */
export type Effect<Kind extends Action = Action> = Kind extends Action ? Omit<Kind, 'step' | 'waitsFor'> : never
