// The server passes this module to the table's entries as `s`. Clients import only its type, and so load no zod.
export * from './calls.js'
export * from './common.js'
export * from './control.js'
export * from './enforcement.js'
export * from './knowledge.js'
export * from './logs.js'
export * from './reflexes.js'
export * from './rules.js'
