/** Only this many characters of a turn are read, so that a large paste cannot stall a hook. */
export const MAX_TURN_CHARS = 100_000

/** A longer instruction file is refused: no host would load it into a prompt whole. */
export const MAX_INSTRUCTIONS_CHARS = 1_000_000

/** A file whose lists or quotations are nested more deeply is refused, since parsing it would be slow. */
export const MAX_NESTING = 40

/** Longer sentences are skipped, which bounds the work of every pattern. */
export const MAX_SENTENCE_CHARS = 1000

/** A longer list is taken for data, not for a procedure. */
export const MAX_STEPS = 50

/** How many turns before a turn are shown to a model with it: a pronoun seldom reaches further back. */
export const CONTEXT_TURNS = 4
