import { existsSync } from 'node:fs'
import { basename, dirname, relative, resolve } from 'node:path'
import type { Command } from 'commander'
import { InputError } from '../../events/errors.js'
import type { RulesCheck } from '../../learners/enforcement/file/check.js'
import { formatProblem, RULES_FILE } from '../../learners/enforcement/file/format.js'
import type { ReviewOptions } from '../../learners/knowledge/review/review.js'
import { print, withMemory } from '../context.js'
import { sections } from '../output/layout.js'
import { count, dim, green, plain, red } from '../output/style.js'
import { renderReviewed } from './reviewed.js'

/** Adds the subcommands of `rules` that concern the project's rules file. */
export function registerRulesFile(rules: Command): void {
  rules
    .command('accept')
    .description(`make items active, and add them to ${RULES_FILE} for everyone who clones the project`)
    .argument('<ids...>', 'the items')
    .action((ids: string[], _flags: object, command: Command) => runAccept(command, ids))
  rules
    .command('check')
    .description('check a rules file, its quotes and its examples; it needs no store')
    .argument('[file]', `by default the repository's ${RULES_FILE}`)
    .action((file: string | undefined, _flags: object, command: Command) => runCheck(command, file))
}

export async function runAccept(command: Command, ids: string[], options?: ReviewOptions): Promise<void> {
  const { acceptForProject } = await import('./accept.js')
  await withMemory(command, async (memory) => {
    const { file, items, written } = await acceptForProject(memory, ids, options)
    const done =
      written.length > 0 &&
      `Wrote ${count(written.length, 'rule')} to ${plain(relative('', file))}. Commit its folder to share it.`
    await print(command, items, async () => sections(await renderReviewed(memory, items, 'promote', written), done))
  })
}

async function runCheck(command: Command, named: string | undefined): Promise<void> {
  const { checkoutAround, findRulesFile } = await import('../../learners/enforcement/file/read.js')
  const { checkRulesFile } = await import('../../learners/enforcement/file/check.js')
  const path = named === undefined ? findRulesFile(process.cwd()) : resolve(named)
  if (!path) throw new InputError(`There is no ${RULES_FILE} here. \`hardwon rules accept\` writes one.`)
  if (!existsSync(path)) throw new InputError(`${named} does not exist.`)
  // A file of proposals may be anywhere, and is about the repository around the current folder.
  const isProjectFile = basename(dirname(path)) === dirname(RULES_FILE)
  const checkout = checkoutAround(isProjectFile ? dirname(path) : process.cwd())
  const result = { file: named ?? relative('', path), ...(await checkRulesFile(path, checkout)) }
  await print(command, result, renderCheck, result.ok)
}

function renderCheck({ file, ok, rules, examples, problems, notes }: RulesCheck & { file: string }): string {
  const read = `${count(rules, 'rule')} with ${count(examples, 'example')}`
  return [
    ...problems.map((problem) => plain(formatProblem(file, problem))),
    ...notes.map(({ line, message }) => dim(plain(formatProblem(file, { line, message: `note: ${message}` })))),
    ok ? green(`No problem in ${read}.`) : red(`${count(problems.length, 'problem')}. ${read} could be read.`),
  ].join('\n')
}
