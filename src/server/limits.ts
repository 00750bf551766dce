export const SERVER_LIMITS = {
  /** Room for a long conversation, or a batch of a log. Only an import may be larger. */
  bodyBytes: 4 * 1024 * 1024,
  /** Rows in one page of a listing. */
  pageRows: 1000,
  /** Requests a second for each token: far more than a fleet of agents makes, and less than a runaway loop. */
  rate: 1000,
  /** A token that has been quiet may spend this many seconds' worth at once. */
  burstSeconds: 2,
  /** Open streams of drafts for each token. */
  streams: 100,
  /** Drafts that a stream's reader may fall behind by, before it is cut off. */
  backlog: 1000,
} as const
