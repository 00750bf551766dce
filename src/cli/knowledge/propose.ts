// The subcommands of `rules` that the skill runs.

import type { Command } from 'commander'
import { print } from '../context.js'
import { plainLines } from '../output/style.js'

/** Adds the subcommands of `rules` with which an agent proposes rules. */
export function registerProposing(rules: Command): void {
  rules
    .command('skill')
    .description('print the skill with which an agent turns instruction files and your reminders into rules')
    .action(async (_flags: object, command: Command) => {
      const { skillText } = await import('../../integrations/skill/text.js')
      await print(command, { text: skillText() }, ({ text }) => plainLines(text.trimEnd()).join('\n'))
    })
  rules
    .command('files')
    .description('list the instruction files, and which of their rules are enforced')
    .action(async (_flags: object, command: Command) => (await import('./proposals.js')).runFiles(command))
  rules
    .command('groups')
    .description('list what you said in several sessions, with each telling, for an agent to word')
    .action(async (_flags: object, command: Command) => (await import('./proposals.js')).runGroups(command))
  rules
    .command('propose')
    .description('verify rules that are written as in the rules file, and make the good ones candidates')
    .argument('<file>', 'a TOML file, or - for the standard input')
    .option('--dry-run', 'only verify them; only the wording of a group needs a store')
    .action(async (file: string, flags: { dryRun?: boolean }, command: Command) =>
      (await import('./proposals.js')).runPropose(file, flags, command),
    )
}
