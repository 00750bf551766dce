import type { Command } from 'commander'
import { registerAudit } from './audit.js'
import { registerCheck } from './check.js'
import { registerCheckpoints } from './checkpoints.js'
import { registerEval } from './eval.js'
import { registerFreeze } from './freeze.js'
import { registerHosts } from './hosts.js'
import { registerKnowledge } from './knowledge.js'
import { registerLearn } from './learn.js'
import { registerMcp } from './mcp.js'
import { registerReflexes } from './reflexes.js'
import { registerRules } from './rules.js'
import { registerServer } from './server.js'
import { registerSql } from './sql.js'
import { registerStore } from './store.js'
import { registerTrust } from './trust.js'
import { registerUi } from './ui.js'
import { registerUpkeep } from './upkeep.js'

/** Commands only declare themselves here. Each loads what it needs when it runs. */
export const COMMAND_GROUPS: [heading: string, register: (program: Command) => void][] = [
  ['Agents:', registerHosts],
  ['Agents:', registerMcp],
  ['Agents:', registerSql],
  ['Failures:', registerLearn],
  ['Failures:', registerCheck],
  ['Failures:', registerRules],
  ['Knowledge:', registerKnowledge],
  ['Knowledge:', registerAudit],
  ['Knowledge:', registerEval],
  ['Reflexes:', registerReflexes],
  ['Control:', registerTrust],
  ['Control:', registerCheckpoints],
  ['Control:', registerFreeze],
  ['Control:', registerUi],
  ['Store:', registerStore],
  ['Store:', registerUpkeep],
  ['Team:', registerServer],
]
