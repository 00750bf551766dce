export const REMOTE_LIMITS = {
  /** How long an agent's call waits for the server: room for a TLS handshake across an ocean. */
  timeoutMs: 1000,
  /** A hook waits for nothing once it is this old, so that it spools its outcome before its deadline of 8 s. */
  hookMs: 7000,
  /** A person who asks the same question waits longer, but not for long. */
  commandMs: 5000,
  /** For a request that no call is waiting on. */
  usualMs: 30_000,
  /** For a batch of a log or of examples. */
  bulkMs: 5 * 60_000,
  /** For work on a whole store. The server allows no more. */
  longMs: 60 * 60_000,
  /** After a wait in vain, nobody waits for the server for this long. */
  circuitOpenMs: 15_000,
  /** The largest body that a server takes. */
  bodyBytes: 4 * 1024 * 1024,
  /** The most rows that a server lists at once. */
  pageRows: 1000,
  /** Far above any page of a listing. */
  answerBytes: 256 * 1024 * 1024,
} as const
