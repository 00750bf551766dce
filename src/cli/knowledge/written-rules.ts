import type { WrittenRuleView } from '../../learners/enforcement/listing.js'
import { type Field, fields, sections, table } from '../output/layout.js'
import { bold, dim, plain, time, yellow } from '../output/style.js'

const ORIGINS = { item: 'the store', file: '.hardwon/rules.toml', 'built-in': 'Hardwon' }

export function renderWrittenRules(rules: readonly WrittenRuleView[]): string {
  if (rules.length === 0) return 'No written rule is in force here. `hardwon knowledge read` finds them in AGENTS.md.'
  const marks = ({ gone, strict, origin }: WrittenRuleView): string =>
    gone ? 'line is gone' : [origin === 'file' && 'file', strict && 'strict'].filter(Boolean).join(', ')
  return table(rules, [
    { title: 'ID', cell: ({ id }) => id, paint: dim },
    { title: 'HELD', cell: ({ record }) => record.held },
    { title: 'OBEYED', cell: ({ record }) => record.obeyed },
    { title: 'BROKEN', cell: ({ record }) => record.broken },
    { title: 'RULE', cell: ({ text }) => text, shrinks: true },
    rules.some(marks) && { title: 'NOTES', cell: marks, paint: yellow },
  ])
}

export function renderWrittenRule(rule: WrittenRuleView): string {
  return sections(
    bold(plain(rule.text)),
    fields([
      ...rule.holds.map((sentence): Field => ['does', plain(sentence)]),
      ['strict', rule.strict && 'A repeat is held too.'],
      ['kept in', ORIGINS[rule.origin]],
      ['written in', plain([...new Set(rule.sources.map(({ file }) => file))].join(', '))],
      ...standingOf(rule),
    ]),
  )
}

/** Whether a rule still holds, and what has come of it. */
export function standingOf({ gone, record }: WrittenRuleView): Field[] {
  const { held, obeyed, overridden, broken, reminded, lastAt } = record
  const counts = `held ${held}, obeyed ${obeyed}, overridden ${overridden}, broken ${broken}, shown ${reminded}`
  return [
    ['status', gone && yellow('Its line has been changed or removed, so it holds nothing.')],
    ['record', lastAt ? `${counts}; last at ${time(lastAt)} UTC` : 'It has not come up yet.'],
  ]
}
