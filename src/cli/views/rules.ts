import type { CallExplanation, RuleExplanation } from '../../learners/failures/explain.js'
import type { Fix } from '../../learners/failures/fix/fix.js'
import type { RuleView } from '../../learners/failures/views.js'
import { fixSentence } from '../../learners/failures/wording.js'
import { type Column, fields, sections, table } from '../output/layout.js'
import { bold, count, dim, green, plain, plainLines, time, yellow } from '../output/style.js'

const STATUS_PAINT = { active: green, watching: yellow, retired: dim }

const RULE_COLUMNS = {
  id: { title: 'ID', cell: ({ id }) => id, paint: dim },
  status: { title: 'STATUS', cell: ({ status }) => status, paint: (text, { status }) => STATUS_PAINT[status](text) },
  failures: { title: 'FAILED', cell: ({ failures }) => failures },
  record: { title: 'RIGHT', cell: ({ record }) => (record.predicted ? `${record.right}/${record.predicted}` : '') },
  claim: { title: 'RULE', cell: ({ claim }) => claim, shrinks: true },
  fix: {
    title: 'FIX',
    cell: ({ fix, riskyFix }) => (fix ? shortFix(fix) : riskyFix ? 'awaits approval' : ''),
    shrinks: true,
  },
} satisfies Record<string, Column<RuleView>>

export function renderRules(rules: RuleView[]): string {
  if (rules.length === 0) return 'No rules. `hardwon learn` reads your agent logs.'
  const scope: Column<RuleView> = { title: 'SCOPE', cell: (rule) => rule.scope, shrinks: true }
  const severalScopes = rules.some((rule) => rule.scope !== rules[0]?.scope)
  return table<RuleView>(rules, [...Object.values(RULE_COLUMNS), ...(severalScopes ? [scope] : [])])
}

export function renderRule(rule: RuleExplanation): string {
  const { record, riskyFix } = rule
  return sections(
    bold(plain(rule.claim)),
    fields([
      ['status', `${STATUS_PAINT[rule.status](rule.status)}: ${rule.reason}`],
      ['class', rule.class],
      ['scope', plain(rule.scope)],
      ['machine', plain(rule.machine)],
      ['role', rule.role && plain(rule.role)],
      [
        'failures',
        `${rule.failures} in ${count(rule.sessions, 'session')}, ${time(rule.firstAt)} to ${time(rule.lastAt)} UTC`,
      ],
      ['record', `predicted ${record.predicted}, right ${record.right}, wrong ${record.wrong}`],
      ['confidence', `${Math.round(100 * rule.confidence)}% in a new session`],
      ['error', plain(rule.error)],
      ['fix', rule.fix && plain(fixSentence(rule.fix))],
      [
        'withheld',
        riskyFix && `${plain(`${shortFix(riskyFix)} ${riskyFix.risk}`)}. To offer it: hardwon approve ${rule.id}`,
      ],
    ]),
    table(rule.evidence, [
      { title: 'EVIDENCE', cell: ({ id }) => id, paint: dim },
      { title: 'TIME', cell: ({ at }) => time(at) },
      { title: 'WHAT', cell: ({ what }) => what },
      { title: 'RULE WAS', cell: ({ prediction }) => prediction ?? '' },
      { title: 'CALL', cell: ({ text }) => text, shrinks: true },
    ]),
    rule.fixes.length > 0 &&
      table<RuleExplanation['fixes'][number]>(rule.fixes, [
        { title: 'EVIDENCE', cell: ({ evidence }) => evidence, paint: dim },
        { title: 'FIX', cell: shortFix, shrinks: true },
        { title: 'WORKED', cell: ({ worked }) => worked },
        { title: 'FAILED', cell: ({ failed }) => failed },
        { title: 'CALL', cell: ({ example }) => example, shrinks: true },
      ]),
  )
}

export function renderCall(call: CallExplanation): string {
  return sections(
    bold(plain(call.text)),
    fields([
      ['verdict', call.class],
      ['exit code', call.exitCode?.toString()],
      ['time', `${time(call.at)} UTC`],
      ['scope', plain(call.scope)],
      ['session', call.session && plain(call.session)],
      ['source', plain(call.source)],
    ]),
    call.output && plainLines(call.output).join('\n'),
  )
}

export function shortFix({ kind, use, drop, argument, example }: Fix): string {
  const lead = { replace: 'use', drop: 'drop', add: 'add', bound: 'add', before: 'first', rewrite: 'as in' }[kind]
  return `${lead} ${kind === 'rewrite' ? example : (use ?? drop ?? argument)}`
}
