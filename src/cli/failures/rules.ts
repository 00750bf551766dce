import { type Command, Option } from 'commander'
import { matchesSearch } from '../../events/search.js'
import type { Fix } from '../../learners/failures/fix/fix.js'
import { describeFix } from '../../learners/failures/review/describe-fix.js'
import type { RuleQuery } from '../../learners/failures/review/listing.js'
import type { RuleView } from '../../learners/failures/review/views.js'
import { memoryAction, print, withMemory } from '../context.js'
import { registerBacktest } from '../knowledge/backtest.js'
import { registerProposing } from '../knowledge/propose.js'
import { registerRulesFile } from '../knowledge/rules-file.js'
import { renderWrittenRules } from '../knowledge/written-rules.js'
import { ALL_SCOPES, positiveInteger } from '../options.js'
import { table } from '../output/layout.js'
import { dim, green, plain, yellow } from '../output/style.js'

export const STATUS_PAINT = { active: green, watching: yellow, retired: dim }

export function registerRules(program: Command): void {
  const listing = program
    .command('rules')
    .description('list failure rules, or written ones')
    .argument('[text]', 'only rules that contain this')
    .option(...ALL_SCOPES)
    .addOption(new Option('--status <status>', 'only rules of this status').choices(['active', 'watching', 'retired']))
    .option('--muted', 'only muted rules')
    .option('--limit <n>', 'at most this many', positiveInteger)
    .addOption(
      new Option('--written', 'the written rules in force here, with their record').conflicts([
        'all',
        'status',
        'muted',
      ]),
    )
    .action(
      async (
        search: string | undefined,
        { written, ...query }: RuleQuery & { written?: boolean },
        command: Command,
      ) => {
        if (!written)
          return print(command, await withMemory(command, (memory) => memory.rules({ ...query, search })), (rules) =>
            rules.length === 0 && (search || query.status || query.muted)
              ? 'No failure rule matches. `hardwon rules --written` lists written rules.'
              : renderRules(rules),
          )
        const rules = await withMemory(command, (memory) => memory.writtenRules())
        const found = rules.filter(({ id, text }) => matchesSearch(search ?? '', [id, text]))
        return print(command, found.slice(0, query.limit), (shown) => renderWrittenRules(shown, search))
      },
    )
  registerRulesFile(listing)
  registerProposing(listing)
  registerBacktest(listing)
}

export function registerRuleControls(program: Command): void {
  for (const [name, description] of [
    ['mute', 'silence a rule'],
    ['unmute', 'let a muted rule give advice again'],
    ['approve', 'let a rule offer a fix that removes a safeguard'],
  ] as const) {
    program
      .command(name)
      .description(description)
      .argument('<id>', "the rule's id")
      .action(memoryAction((memory, id: string) => memory[name](id), renderChange))
  }
}

function renderChange({ claim, status, reason }: RuleView): string {
  return `${plain(claim)}\nThe rule is ${status}: ${reason}.`
}

export function statusOf({ status, muted }: RuleView): string {
  return muted ? `${status}, muted` : status
}

function renderRules(rules: RuleView[]): string {
  if (rules.length === 0)
    return 'No failure rules. `hardwon learn` reads your agent logs, and `hardwon rules --written` lists written rules.'
  const severalScopes = rules.some((rule) => rule.scope !== rules[0]?.scope)
  return table(rules, [
    { title: 'ID', cell: ({ id }) => id, paint: dim },
    { title: 'STATUS', cell: statusOf, paint: (text, { status }) => STATUS_PAINT[status](text) },
    { title: 'FAILED', cell: ({ failures }) => failures },
    { title: 'RIGHT', cell: ({ record }) => (record.predicted ? `${record.right}/${record.predicted}` : '') },
    { title: 'RULE', cell: ({ claim }) => claim, shrinks: true },
    {
      title: 'FIX',
      cell: (rule) => (rule.fix ? shortFix(rule.fix) : rule.riskyFix && 'awaits approval'),
      shrinks: true,
    },
    severalScopes && { title: 'SCOPE', cell: ({ scope }) => scope, shrinks: true },
  ])
}

export function shortFix(fix: Fix): string {
  return describeFix(fix, (code) => code)
}
