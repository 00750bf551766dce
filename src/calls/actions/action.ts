// What a call does, in the terms that bindings use. One call may do many things: `sed -i s/a/b/ x.ts` runs a command,
// and edits a file.

interface ActionBase {
  /** The index of the call's step (see `part.ts`) that does it. */
  step: number
  /** The earlier steps of the call that must succeed for this one to run. */
  waitsFor?: number[]
  /** Where it happens: from the top of the checkout, which is `.`, or absolute outside it. Absent if it is not known. */
  folder?: string
  /** The branch that it pushes to or creates, else the current one. Absent if it is not known. */
  branch?: string
  /** The added lines, the message, the statement or the arguments. Absent if it is not known. It is never stored. */
  text?: string
}

export interface RunAction extends ActionBase {
  kind: 'run'
  /** As written, with variables and wrappers. */
  words: string[]
  /** It only looks, like `git stash list`. */
  readOnly?: boolean
}

export interface PathAction extends ActionBase {
  /** A write of a whole file is `create`, though the file may have been there. A move is `delete` and `create`. */
  kind: 'read' | 'edit' | 'create' | 'delete' | 'commit'
  /** From the top of the checkout, or absolute outside it. */
  path: string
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
  tables: string[]
}

/** Plain data, so that a session's actions can be stored. */
export type Action = RunAction | PathAction | ToolAction | SqlAction
