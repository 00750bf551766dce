// SQL on MongoDB: `parse/` reads a statement, `compile/` turns it into commands, and `run/` sends them.
export { PartialWrite, Refusal, SqlError } from './errors.js'
export { translate } from './parse/translate.js'
export { runPlan } from './run/run-plan.js'
export type { PlanResult, QueryPlan } from './statement.js'
