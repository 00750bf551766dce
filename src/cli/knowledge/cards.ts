import { describeBinding } from '../../calls/bindings/describe.js'
import { onlyReminds } from '../../calls/bindings/expand.js'
import type { PreviewedRule } from '../../evaluation/backtest/preview.js'
import type { Evidence } from '../../events/knowledge-items.js'
import { RULES_FILE } from '../../learners/enforcement/file/format.js'
import type { Decision, KnownItem } from '../../learners/knowledge/items.js'
import type { KnowledgeExplanation } from '../../learners/knowledge/queries.js'
import { renderSteps } from '../../learners/knowledge/render.js'
import { bindingsOf, holdsSomething } from '../../learners/knowledge/written-rules.js'
import { type Field, fields, joinLines, sections, table, terminalWidth, truncate } from '../output/layout.js'
import { bold, count, dim, plain, plainLines, time, yellow } from '../output/style.js'
import { backtestFields, describePreview } from './backtest-results.js'

const DECISIONS = {
  promote: 'promoted',
  reject: 'rejected',
  supersede: 'superseded',
  restate: 'said again',
  edit: 'edited',
}

const ENDED =
  'No file has its words any more, so it holds nothing. To bring it back, restore its line and read the file.'

/** Room for the labels of `fields`. */
const LABEL_WIDTH = 14

/** An item with all that a reviewer must see of it. */
export function renderCard(item: KnownItem, withScope = false, backtests: readonly PreviewedRule[] = []): string {
  const last = item.evidence.findLast(({ goneAt }) => !goneAt) ?? item.evidence.at(-1)
  const tellings = new Set(item.evidence.map(({ event, file, at }) => event ?? file ?? at)).size
  const quote = plain(item.evidence[0]?.quote ?? '')
  const isReworded = item.kind !== 'procedure' && !plain(item.text).includes(quote)
  const details = fields([
    ...detailsOf(item),
    ['quote', isReworded && truncate(quote, 3 * (terminalWidth() - LABEL_WIDTH))],
    ['said', last && `${placeOf(last)}${tellings > 1 ? `, and in ${count(tellings - 1, 'other place')}` : ''}`],
    ['scope', withScope && plain(item.scope)],
    ...backtests.flatMap(backtestFields),
  ])
  return [headOf(item), bodyOf(item), details].join('\n')
}

/** Items in full, as `recall` shows them. */
export function renderItems(items: readonly KnownItem[]): string {
  return sections(...items.map((item) => `${headOf(item)}\n${bodyOf(item)}`))
}

/** One line an item. */
export function renderKnowledgeTable(items: readonly KnownItem[]): string {
  const marks = (item: KnownItem): string =>
    [
      item.conflicts && ['candidate', 'active'].includes(item.status) && 'conflict',
      item.untrusted && 'untrusted',
      effectOf(item),
    ]
      .filter(Boolean)
      .join(', ')
  const varies = (field: 'scope' | 'status'): boolean => items.some((item) => item[field] !== items[0]?.[field])
  return table(items, [
    { title: 'id', cell: ({ id }) => id, paint: dim },
    { title: 'kind', cell: ({ kind }) => kind },
    varies('status') && { title: 'status', cell: ({ status }) => status },
    varies('scope') && { title: 'scope', cell: ({ scope }) => scope, shrinks: true },
    { title: 'text', cell: ({ text }) => text, shrinks: true },
    items.some(marks) && { title: 'notes', cell: marks, paint: yellow },
  ])
}

/** The table, with what accepting each item would hold below its row. */
export function renderCandidateTable(items: readonly KnownItem[], backtests: readonly PreviewedRule[][] = []): string {
  const [head, ...rows] = renderKnowledgeTable(items).split('\n')
  const effects = (item: KnownItem): string[] =>
    holdsSomething(item) ? describeItem(item).map((sentence) => `    ${plain(sentence)}`) : []
  // A procedure's lessons have rows of their own.
  const records = (item: KnownItem, at: number): string[] =>
    (backtests[at] ?? [])
      .filter(({ id }) => id === item.id)
      .flatMap(describePreview)
      .map((line) => `    ${line}`)
  return joinLines(head, ...items.flatMap((item, at) => [rows[at], ...effects(item), ...records(item, at)]))
}

export function renderKnowledgeExplanation(item: KnowledgeExplanation): string {
  const quotes = item.evidence.map((each, at) => {
    const place = placeOf(each)
    const next = item.evidence[at + 1]
    return `"${plain(each.quote)}"${next && placeOf(next) === place ? '' : `\n  ${dim(place)}`}`
  })
  return sections(
    `${headOf(item)}\n${bodyOf(item)}`,
    fields([...detailsOf(item), ['scope', plain(item.scope)], ['proposed by', plain(item.extractor)]]),
    [bold('Evidence'), ...quotes].join('\n'),
    item.history.length > 0 && [bold('History'), ...item.history.map(decisionOf)].join('\n'),
  )
}

/** What accepting an item means for calls, in at least one sentence. */
export function describeItem(item: KnownItem): string[] {
  const sentences = new Set(bindingsOf(item).map(describeBinding))
  return sentences.size > 0 ? [...sentences] : ['Holds nothing. It is only recalled when a prompt is about it.']
}

/** A word or two for a table. */
function effectOf(item: KnownItem): string | undefined {
  if (item.inRulesFile) return 'rules file'
  if (!holdsSomething(item)) return undefined
  if (item.strict) return 'strict'
  return onlyReminds(bindingsOf(item)) ? 'reminds' : 'holds'
}

function headOf(item: KnownItem): string {
  const kind = item.kind === 'fact' ? `fact (${plain(item.stance ?? item.type)})` : item.kind
  return `${kind}, ${item.status}  ${dim(item.id)}`
}

function bodyOf(item: KnownItem): string {
  const text = item.kind === 'procedure' ? joinLines(item.name, renderSteps(item)) : item.text
  return plainLines(text)
    .map((line) => `  ${line}`)
    .join('\n')
}

function detailsOf(item: KnownItem): Field[] {
  const { conflicts = [], source, untrusted, strict, supersededBy } = item
  const lesson = item.kind === 'lesson' ? item : undefined
  return [
    ['step', lesson && (lesson.step ? plain(lesson.step) : dim('not known'))],
    ['consequence', lesson?.consequence && plain(lesson.consequence)],
    ...describeItem(item).map((sentence): Field => ['does', plain(sentence) + (strict ? yellow(' (strict)') : '')]),
    ...conflicts.map(
      ({ id, text, newer }): Field => [
        newer || item.status !== 'candidate' ? 'contradicts' : 'supersedes',
        `${yellow(plain(text))} ${dim(id)}`,
      ],
    ),
    ['kept in', item.inRulesFile && `${RULES_FILE}, which decides what is held`],
    ['source', source !== 'local' && plain(source) + (untrusted ? yellow(' (not trusted)') : '')],
    ['for', item.within && plain(item.within.join(', '))],
    ['ended', item.status === 'ended' && yellow(ENDED)],
    ['superseded by', supersededBy],
  ]
}

function placeOf({ at, file, line, session, goneAt }: Evidence): string {
  const where = file ? `${file}${line ? `:${line}` : ''}` : session && `session ${session}`
  return plain(
    [at && time(at), where].filter(Boolean).join(' in ') + (goneAt ? `, gone from it since ${time(goneAt)}` : ''),
  )
}

function decisionOf({ action, at, source, by, edit, undoneAt, undoneBy }: Decision): string {
  const other = by && `${action === 'supersede' ? 'by' : 'with'} ${by}`
  const parts = [DECISIONS[action], other, edit && `(${Object.keys(edit).join(', ')})`]
  const what = edit?.inRulesFile ? `added to ${RULES_FILE}` : parts.filter(Boolean).join(' ')
  const undone = undoneAt ? `, undone ${time(undoneAt)}${undoneBy ? ` by ${plain(undoneBy)}` : ''}` : ''
  return [dim(time(at)), source && plain(source), what + undone].filter(Boolean).join('  ')
}
