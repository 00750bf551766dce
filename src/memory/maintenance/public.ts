export type { Imported, ImportOptions, Pruned, PruneOptions, Retention } from './types.js'
