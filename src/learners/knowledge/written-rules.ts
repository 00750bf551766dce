// Active items as the enforcement learner takes them: their words, their bindings, and where they are written.

import { expandBinding, listOf } from '../../calls/bindings/expand.js'
import type { Binding, WrittenRule } from '../../events/bindings.js'
import { LOCAL_SOURCE } from '../../events/events.js'
import type { Procedure } from '../../events/knowledge-items.js'
import type { ScopeStore } from '../../store/transaction.js'
import { type ItemRecord, type KnownItem, loadWithLessons } from './items.js'
import { lessonsAt, warningText } from './render.js'
import { isSummary, sourcesOf } from './sources.js'

const VERBATIM_EXTRACTORS = /^(?:rules\/|repeats\/|skill\/|owner$)/

/** The rules of one scope that have one of the keys. Without keys, all of them. */
export async function loadWrittenRules(data: ScopeStore, keys?: readonly string[]): Promise<WrittenRule[]> {
  const { knowledge } = data
  const records = await (keys ? knowledge.boundTo<ItemRecord>(keys) : knowledge.list<ItemRecord>({ status: 'active' }))
  const rules: WrittenRule[] = []
  for (const record of records) {
    const item = await loadWithLessons(data, record)
    if (!item.inRulesFile) rules.push(...toWrittenRules(item))
  }
  return rules
}

/** An item is one rule. A procedure is one for each binding, all with its id, so that a hold quotes only that step. */
export function toWrittenRules(item: KnownItem): WrittenRule[] {
  const { id, strict, bindings = [], extractor, source } = item
  if (bindings.length === 0) return []
  const approved = extractor === 'proposed' || source !== LOCAL_SOURCE || isSummary(item)
  const rule = { id, strict, approved, sources: sourcesOf(item) }
  if (item.kind === 'procedure') {
    return bindings.map((binding) => {
      const { passed, done, when } = expandBinding(binding)
      const named = [...passed, ...done, ...when].flatMap(({ run, tool }) => listOf(run ?? tool))
      return { ...rule, ...stepWords(item, named[0] ?? ''), bindings: [binding] }
    })
  }
  // The text of a model's item is a paraphrase, so its quote is shown instead, unless it stands for many.
  const showsText = item.edited || VERBATIM_EXTRACTORS.test(extractor) || isSummary(item)
  const words = showsText ? item.text : (item.evidence[0]?.quote ?? item.text)
  return [{ ...rule, words, consequence: item.kind === 'lesson' ? item.consequence : undefined, bindings }]
}

export function holdsSomething(item: KnownItem): boolean {
  return bindingsOf(item).length > 0
}

/** An item's own, and those of a procedure's lessons. */
export function bindingsOf(item: KnownItem): Binding[] {
  return [item, ...(item.kind === 'procedure' ? item.lessons : [])].flatMap(({ bindings = [] }) => bindings)
}

function stepWords(procedure: Procedure, command: string): Pick<WrittenRule, 'words' | 'consequence'> {
  const { name, steps, text } = procedure
  const step = steps.find((each) => each.includes(`\`${command}\``)) ?? steps.find((each) => each.includes(command))
  if (!step || !command) return { words: text }
  const lesson = lessonsAt(procedure, step).find(({ status }) => status !== 'rejected')
  if (!lesson) return { words: `${name ? `${name}: … ` : ''}${steps.indexOf(step) + 1}. ${step}` }
  const warning = warningText(lesson, procedure)
  return { words: warning.includes(step) ? warning : `${step} … ${warning}`, consequence: lesson.consequence }
}
