/** The limits of the HTTP API, which the server enforces and clients keep to. */
export const API_LIMITS = {
  /** Room for a long conversation, or a batch of a log. Only an import may be larger. */
  bodyBytes: 4 * 1024 * 1024,
  /** Rows in one page of a listing. */
  pageRows: 1000,
} as const
