import { API_LIMITS } from '../operations/limits.js'

export const REMOTE_LIMITS = {
  ...API_LIMITS,
  /** How long an agent's call waits for the server: room for a TLS handshake across an ocean. */
  timeoutMs: 1000,
  /** A hook waits for nothing once it is this old, so that it spools its outcome before its deadline of 8 s. */
  hookMs: 7000,
  /** A command asks the same questions for a person, who can wait a little longer. */
  quickMs: 5000,
  /** For a request that no call is waiting on. */
  usualMs: 30_000,
  /** For a batch of a log or of examples. */
  bulkMs: 5 * 60_000,
  /** For work on a whole store. The server allows no more. */
  longMs: 60 * 60_000,
  /** After a request times out, nobody waits for the server for this long. */
  circuitOpenMs: 15_000,
  /** Far above any page of a listing. */
  answerBytes: 256 * 1024 * 1024,
} as const
