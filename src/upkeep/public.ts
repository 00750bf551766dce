export type { Imported, ImportOptions } from './types.js'
