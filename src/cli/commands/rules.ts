import { type Command, Option } from 'commander'
import type { RuleQuery } from '../../learners/failures/listing.js'
import type { RuleView } from '../../learners/failures/views.js'
import { positiveInteger, print, withMemory } from '../context.js'
import { plain } from '../output/style.js'

const ALL = ['--all', "every scope, not only this repository's"] as const

export function registerRules(program: Command): void {
  program
    .command('report')
    .description('the costliest repeats, their fixes, and what deserves a real repair')
    .option(...ALL)
    .option('--limit <n>', 'rows in each list', positiveInteger)
    .action(async (query: RuleQuery, command: Command) => {
      const { renderReport } = await import('../views/report.js')
      await print(command, await withMemory(command, (memory) => memory.report(query)), renderReport)
    })

  program
    .command('rules')
    .description('list failure rules')
    .argument('[text]', 'only rules that contain this')
    .option(...ALL)
    .addOption(new Option('--status <status>', 'only rules of this status').choices(['active', 'watching', 'retired']))
    .option('--limit <n>', 'at most this many', positiveInteger)
    .action(async (search: string | undefined, query: RuleQuery, command: Command) => {
      const { renderRules } = await import('../views/rules.js')
      await print(command, await withMemory(command, (memory) => memory.rules({ ...query, search })), renderRules)
    })

  program
    .command('why')
    .description('show the evidence and the record behind an id')
    .argument('<id>')
    .action(async (id: string, _flags: object, command: Command) => {
      const { renderExplanation } = await import('../views/why.js')
      await print(command, await withMemory(command, (memory) => memory.why(id)), renderExplanation)
    })

  for (const [name, description] of [
    ['mute', 'silence a rule'],
    ['unmute', 'let a muted rule speak again'],
    ['approve', 'let a rule offer a fix that removes a safeguard'],
  ] as const) {
    program
      .command(name)
      .description(description)
      .argument('<id>')
      .action(async (id: string, _flags: object, command: Command) => {
        await print(command, await withMemory(command, (memory) => memory[name](id)), renderChange)
      })
  }
}

function renderChange({ claim, status, reason }: RuleView): string {
  return `${plain(claim)}\nThe rule is ${status}: ${reason}.`
}
