import { API_LIMITS } from '../memory/operations/limits.js'

export const SERVER_LIMITS = {
  ...API_LIMITS,
  /** Requests a second for each token: far more than a fleet of agents makes, and less than a runaway loop. */
  rate: 1000,
  /** A token that has been quiet may spend this many seconds' worth at once. */
  burstSeconds: 2,
  /** Open streams of drafts for each token. */
  streams: 100,
  /** Drafts that a stream's reader may fall behind by, before it is cut off. */
  backlog: 1000,
} as const
