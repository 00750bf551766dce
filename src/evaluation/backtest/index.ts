import { NotFoundError } from '../../events/errors.js'
import { type Selection, toSelection } from '../../integrations/transcripts/find.js'
import type { Memory } from '../../memory/memory.js'
import { type Backtested, Backtester } from './backtester.js'
import { type ReadingOptions, readProjectLogs } from './logs.js'
import { type DraftRule, loadBacktestRules } from './rules.js'

export interface BacktestOptions extends ReadingOptions {
  /** Only these rules. By default every candidate that has a binding, and every written rule in force. */
  ids?: readonly string[]
  /** Bindings to try before they are saved. */
  drafts?: readonly DraftRule[]
  /** A folder of the checkout whose history dates the rules. By default the process's. */
  cwd?: string
}

/** Tells what a memory's written rules would have held in some logs. Nothing is stored, and no log leaves this process. */
export async function backtest(
  memory: Memory,
  logs: string | readonly string[] | Selection,
  { ids, drafts, cwd = process.cwd(), ...reading }: BacktestOptions = {},
): Promise<Backtested> {
  const rules = await loadBacktestRules(memory, cwd, drafts)
  const unknown = ids?.find((id) => !rules.some((rule) => rule.id === id))
  if (unknown !== undefined)
    throw new NotFoundError(`No candidate with a binding and no rule in force has the id ${unknown}.`)
  const { sources } = await toSelection(logs)
  const backtester = new Backtester()
  if (rules.length > 0) await readProjectLogs(backtester, memory, sources, reading)
  const tested = await backtester.results(rules)
  return { ...tested, rules: tested.rules.filter(({ id }) => !ids || ids.includes(id)) }
}
