export type { VerdictClass } from './classify/causes.js'
