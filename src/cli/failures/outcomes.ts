// What came of holds, as `log`, `report` and `review` all show it.

import { RULES_FILE } from '../../learners/enforcement/file/format.js'
import type { HoldCounts } from '../../ledger/holds/counts.js'
import { outcomeRows, UNKNOWN_RULE } from '../../memory/holds/describe.js'
import type { OverriddenRule } from '../../memory/holds/index.js'
import type { Memory } from '../../memory/memory.js'
import { joinLines, terminalWidth, truncate } from '../output/layout.js'
import { bold, count, dim, plain, yellow } from '../output/style.js'

export function renderOutcomes(counts: HoldCounts): string {
  const number = (amount: number): string => amount.toLocaleString('en')
  const rows = outcomeRows(counts).map(({ amount, what, details }) => {
    const lead = `  ${number(amount).padStart(number(counts.held).length)} ${what}`
    return details.length > 0
      ? lead + dim(`: ${details.map(([part, how]) => `${number(part)} ${how}`).join(', ')}`)
      : lead
  })
  return joinLines(bold(count(counts.held, 'hold')), ...rows)
}

/** Nothing if there are none. */
export function renderOftenOverridden(rules: readonly OverriddenRule[]): string | undefined {
  if (rules.length === 0) return undefined
  const isMixed = rules.some(({ scope }) => scope !== rules[0]?.scope)
  const items = rules.map((rule) => {
    const where = isMixed ? ` in ${plain(rule.scope)}` : ''
    return joinLines(
      `  ${truncate(plain(rule.text ?? UNKNOWN_RULE), terminalWidth() - 2)}`,
      `    ${rule.overridden} of its last ${rule.held} holds${where} were overridden. It still holds.`,
      ...choicesFor(rule).map(([what, how]) => `    ${dim(what.padEnd(6))}  ${how}`),
    )
  })
  return joinLines(yellow('Nearly always overridden, so up for review'), ...items)
}

/** For a review, which is of the memory's own scope unless it is of all. */
export async function loadOftenOverridden(memory: Memory, { all }: { all?: boolean }): Promise<string | undefined> {
  const { oftenOverridden } = await memory.log({ limit: 1, ...(all ? { all } : { scopes: [memory.scope] }) })
  return renderOftenOverridden(oftenOverridden)
}

function choicesFor({ id: given, origin }: OverriddenRule): [string, string][] {
  const id = plain(given)
  const changes: [string, string][] =
    origin === 'failures'
      ? [['mute', `hardwon mute ${id}`]]
      : origin === 'item'
        ? [
            ['edit', `hardwon review edit ${id} --bind BINDING`],
            ['reject', `hardwon review reject ${id}`],
          ]
        : [['edit', `delete its entry in ${RULES_FILE}, or change it and then keep it`]]
  return [['see', `hardwon log --rule ${id}`], ...changes, ['keep', `hardwon keep ${id}`]]
}
