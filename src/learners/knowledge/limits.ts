/** A longer turn is a paste. Only this many of its first characters are read, so one paste cannot stall a hook. */
export const MAX_TURN_CHARS = 100_000

/** A longer instruction file is refused: no host would load it into a prompt whole. */
export const MAX_INSTRUCTIONS_CHARS = 1_000_000

/** Nobody writes a longer sentence. Skipping such runs bounds the work of every pattern that reads one. */
export const MAX_SENTENCE_CHARS = 1000

/** A longer list is data, not something that a person follows in order. */
export const MAX_STEPS = 50
