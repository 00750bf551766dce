export type { RuleStatus } from './rules/status.js'
