import { expandBinding } from '../../calls/bindings/expand.js'
import { RULES_FILE } from '../../learners/enforcement/file/format.js'
import type { WrittenRuleView } from '../../learners/enforcement/listing.js'
import type { KnowledgeExplanation } from '../../learners/knowledge/queries.js'
import { type Field, fields, sections, table } from '../output/layout.js'
import { bold, dim, plain, time, yellow } from '../output/style.js'
import { renderKnowledgeExplanation } from './cards.js'
import { missingEntry } from './filed.js'

const ORIGINS = { item: 'the store', file: RULES_FILE, 'built-in': 'Hardwon' }

const NONE =
  'No written rule is in force here. `hardwon knowledge read` finds them in AGENTS.md, and `hardwon review` accepts them.'

/** `search` is the text by which they were chosen. */
export function renderWrittenRules(rules: readonly WrittenRuleView[], search?: string): string {
  if (rules.length === 0) return search ? `No written rule in force has "${plain(search)}".` : NONE
  const marks = ({ gone, strict, origin, bindings }: WrittenRuleView): string => {
    // Two folders' rules may have the same words, or opposite ones.
    const within = [...new Set(bindings.flatMap((binding) => expandBinding(binding).within))].join(' ')
    const notes = [origin === 'file' && 'file', strict && 'strict', within && `for ${within}`]
    return gone ? 'line is gone' : notes.filter(Boolean).join(', ')
  }
  return table(rules, [
    { title: 'ID', cell: ({ id }) => id, paint: dim },
    { title: 'HELD', cell: ({ record }) => record.held },
    { title: 'OBEYED', cell: ({ record }) => record.obeyed },
    { title: 'DIVERTED', cell: ({ record }) => record.diverted },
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

/** An item with what it really holds: the rules file may have other bindings for it, or may have lost its entry. */
export function renderItemInForce(item: KnowledgeExplanation, rule: WrittenRuleView | undefined): string {
  const filed = rule?.origin === 'file' && { bindings: rule.bindings, strict: rule.strict, inRulesFile: true }
  const isLost = !rule && item.inRulesFile && item.status === 'active'
  return sections(
    renderKnowledgeExplanation({ ...item, ...filed, ...(isLost && { bindings: [] }) }),
    rule ? fields(standingOf(rule)) : isLost && yellow(missingEntry(item.id)),
  )
}

/** Whether a rule still holds, and what has come of it. */
function standingOf({ id, origin, gone, record }: WrittenRuleView): Field[] {
  const { held, obeyed, diverted, overridden, broken, reminded, lastAt } = record
  const counts = `held ${held}, obeyed ${obeyed}, diverted ${diverted}, overridden ${overridden}, broken ${broken}, shown ${reminded}`
  return [
    ['status', gone && yellow('Its line has been changed or removed, so it holds nothing.')],
    ['record', lastAt ? `${counts}; last at ${time(lastAt)} UTC` : 'It has not come up yet.'],
    [
      'to end it',
      { item: `hardwon review reject ${id}`, file: `delete its entry in ${RULES_FILE}`, 'built-in': undefined }[origin],
    ],
  ]
}
