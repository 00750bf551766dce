// SQL on MongoDB: `parse/` reads a statement, `compile/` turns it into commands, and `run/` sends them.
export { PartialWrite, Refusal } from './errors.js'
export { translate } from './parse/translate.js'
export { runPlan } from './run/run-plan.js'
export type { QueryPlan } from './statement.js'
