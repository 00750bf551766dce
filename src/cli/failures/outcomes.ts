// What came of holds, as `log`, `report` and `review` all show it.

import { RULES_FILE } from '../../learners/enforcement/file/format.js'
import type { HoldCounts } from '../../ledger/holds/counts.js'
import type { OverriddenRule } from '../../memory/holds/index.js'
import type { Memory } from '../../memory/memory.js'
import { joinLines, terminalWidth, truncate } from '../output/layout.js'
import { bold, count, dim, plain, yellow } from '../output/style.js'

export const UNKNOWN_RULE = 'a rule that has been removed, or whose rules file is not here'

export function renderOutcomes(counts: HoldCounts): string {
  const { held, obeyed, passed, repeated, overridden, repeats, diverted, pending } = counts
  const number = (amount: number): string => amount.toLocaleString('en')
  const row = (amount: number, what: string, details: [number, string][] = []): string | false => {
    const known = details.filter(([part]) => part > 0).map(([part, how]) => `${number(part)} ${how}`)
    const lead = `  ${number(amount).padStart(number(held).length)} ${what}`
    return amount > 0 && (known.length > 0 ? `${lead}${dim(`: ${known.join(', ')}`)}` : lead)
  }
  return joinLines(
    bold(count(held, 'hold')),
    row(obeyed, 'obeyed', [[passed, 'then passed']]),
    row(diverted, 'went another way'),
    row(repeated, 'repeated', [
      [repeats.worked, 'worked'],
      [repeats.predicted, 'failed as predicted'],
      [repeats.failed - repeats.predicted, 'failed'],
      [overridden - repeats.worked - repeats.failed, 'ended the turn anyway'],
      [repeated - overridden, 'held again'],
    ]),
    row(pending, 'with nothing yet'),
  )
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
