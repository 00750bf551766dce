/** One tool call, as the agent made it. */
export interface Call {
  tool: string
  /** As the agent sent it. Shell, SQL and file tools are recognised by name and shape. */
  input: unknown
  /** Set by Hardwon when it drops file contents from `input`: a hash of the request as it was. Leave it out. */
  fingerprint?: string
  session: string
  /** The host's id for the call. It lets a second report of the same call count once. */
  id?: string
  /** The subagent that made the call, when it was not the session's main agent. */
  agent?: string
  /** The scope that learns from this call. Defaults to the memory's scope, else to the repository around `cwd`. */
  scope?: string
  /** Who reports the call. Defaults to `local`, the store's owner. */
  source?: string
  /** Where the call ran. Defaults to this machine. */
  machine?: string
  cwd?: string
  /** The top of the checkout that holds `cwd`. Defaults to what the disk shows, if probes are on. */
  checkout?: string
  /** For a log's call whose folder is gone: what is taken for the top of its checkout, unless one above it is known. */
  assumedCheckout?: string
  /** The branch that is checked out. Defaults to what the disk shows, if probes are on. */
  branch?: string
  /** ISO time. Defaults to now. */
  at?: string
  /** Shadow mode: `check` and `record` give no advice, and what would have been held is only logged. */
  shadow?: boolean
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
  /** For a failure: the versions of the resources that it depended on. `check` compares them with the current ones. */
  basis?: ResourceVersions
}

/** The state of the things that a call touches, such as tables, by name. */
export type ResourceVersions = Record<string, ResourceVersion>

interface ResourceVersion {
  /** Any text that changes when the thing's definition does. */
  version: string
  /** Its size, roughly. */
  rows?: number
}

/** A long random run, a UUID or a time in milliseconds. Any other id may be a counter, such as `call_1`. */
const UNIQUE_ID = /[A-Za-z\d]{20}|[\da-f]{8}-[\da-f]{4}-[\da-f]{4}-|\d{13}/

/** Whether an id names one call in any session, as opposed to being short or made up. */
export function isUniqueId(id: string): boolean {
  return !id.startsWith('#') && UNIQUE_ID.test(id)
}
