/** One tool call, as the agent made it. */
export interface Call {
  tool: string
  /** As the agent sent it. Shell, SQL and file tools are recognised by name and shape. */
  input: unknown
  session: string
  /** The host's id for the call. It lets a second sighting of the same call count once. */
  id?: string
  /** The subagent that made the call, when it was not the session's main agent. */
  agent?: string
  /** Where a lesson from this call holds. Defaults to the memory's scope, else to the repository around `cwd`. */
  scope?: string
  /** Who reports the call. Defaults to `local`, the store's owner. */
  source?: string
  /** Where the call ran. Leave it out for the machine that holds the store. */
  machine?: string
  cwd?: string
  /** ISO time. Defaults to now. */
  at?: string
}

/** How a call ended. */
export interface Result {
  ok: boolean
  output?: string
  exitCode?: number
  /** An error code, such as a SQLSTATE, an errno name or an HTTP status. */
  code?: string
  durationMs?: number
  /** The reporter had no error flag, so `ok` was inferred from the text. A later, certain copy amends it. */
  inferred?: boolean
  /** The call never ran to its end: the user refused it, a hook denied it, or it was cancelled. */
  declined?: boolean
}
