export * from '../../events/knowledge-items.js'
export type { Conflict, KnownItem } from './items.js'
