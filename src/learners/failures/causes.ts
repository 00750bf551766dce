export type { VerdictClass } from './classify/causes.js'

// Former names, until their importers have moved.
export { isLasting as teaches } from './classify/causes.js'
