import { MAX_SENTENCE_CHARS, MAX_STEPS } from '../limits.js'
import type { Sentence } from '../read.js'
import { proseOf } from '../text/prose.js'
import type { WithoutReason } from './draft.js'
import { isAction, type Step } from './steps.js'

/** A list item with all that hangs under it. */
export interface Item {
  step: Step
  sentences: Sentence[]
}

const STEP_HEADING = /^(?:step )?(\d{1,2})(?:[.:)]| —| -) ?/
/** More fenced lines than this are a script, not the step's command. */
const MAX_COMMAND_LINES = 3

/** An item's number, or that of a heading such as `Step 2: Build`. */
export function numberOf({ block, phrase }: Sentence): number | undefined {
  if (block.kind !== 'heading') return block.number
  const line = phrase.source.text.slice(block.runs[0]?.[0]?.start, phrase.end).toLowerCase()
  return line.startsWith('step') ? Number(STEP_HEADING.exec(line)?.[1]) || undefined : undefined
}

function stepOf(sentences: readonly Sentence[], withoutReason: WithoutReason): Step {
  const { block, phrase: opening } = sentences[0] as Sentence
  // Past a sentence's length an item is commentary, which the evidence keeps.
  const leading = sentences.filter(({ phrase }) => phrase.start - opening.start <= MAX_SENTENCE_CHARS)
  const said = leading.map((sentence) => withoutReason(sentence).cut().text).filter(Boolean)
  const code = [...new Set(sentences.map((sentence) => sentence.block))]
    .flatMap((part) => part.code)
    .map((line) => opening.source.text.slice(line.start, line.end).trim())
    .filter((line) => !line.startsWith('#'))
  const commands =
    code.length <= MAX_COMMAND_LINES && code.join('').length <= MAX_SENTENCE_CHARS
      ? code.map((line) => `\`${line}\``).join(', ')
      : ''
  const text = said.join('. ').replace(/\. (?=`[^`]{1,400}`(?:$|\. `))/g, ': ') || opening.cut().text
  const unnumbered = block.kind === 'heading' ? text.replace(/^step \d{1,2}\W{1,3}/i, '') : text
  const lastLine = commands ? sentences.at(-1)?.block.code.at(-1) : undefined
  const phrase = lastLine ? proseOf(opening.source, [{ start: opening.start, end: lastLine.end }]) : opening
  return { text: commands ? `${unnumbered}: ${commands}` : unnumbered, phrase }
}

/** The items of the list that starts at `from`. Nested items and indented paragraphs stay with their parent. */
export function listAt(sentences: readonly Sentence[], from: number, withoutReason: WithoutReason): Item[] {
  const first = sentences[from] as Sentence
  const numbered = numberOf(first) !== undefined
  const groups: Sentence[][] = []
  for (let at = from; sentences[at]?.setting === first.setting; at++) {
    const sentence = sentences[at] as Sentence
    const { block } = sentence
    const nested = first.block.kind === 'heading' ? block.kind !== 'heading' : block.indent > first.block.indent
    if (at > from && (block === sentences[at - 1]?.block || nested)) groups.at(-1)?.push(sentence)
    else if (
      block.kind !== first.block.kind ||
      block.indent < first.block.indent ||
      (numberOf(sentence) !== undefined) !== numbered
    )
      break
    else if (groups.length > 1 && numberOf(sentence) === 1 && numberOf(groups.at(-1)?.[0] as Sentence) !== 1) break
    else groups.push([sentence])
  }
  return groups.map((group) => ({ step: stepOf(group, withoutReason), sentences: group }))
}

/** Whether a list is mostly things to do, rather than things to know or to avoid. */
export function isActionList(items: readonly Item[]): boolean {
  const actions = items.filter(({ sentences }) => {
    const parts = sentences.slice(0, 2).flatMap(({ phrase }) => phrase.split(/: | — | - /g))
    return !/^(?:never|always|do not|don't|avoid|prefer)\b/.test(parts[0]?.shape ?? '') && parts.some(isAction)
  })
  return items.length <= MAX_STEPS && actions.length * 2 > items.length
}
