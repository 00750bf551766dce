// Tells which steps an edit has reworded and which it has removed, from the two lists alone.

import type { StepChange } from '../../../events/knowledge-events.js'
import { contentStems } from '../language/lexicon.js'
import { stepCalls } from './step-calls.js'

/** The share of their distinctive words that two steps in different places need, to be taken for one. */
const MIN_LIKENESS_IF_MOVED = 0.5

/** What has become of each old step that is not among the new ones word for word. */
export function findStepChanges(before: readonly string[], after: readonly string[]): StepChange[] {
  const gone = [...new Set(before)].filter((step) => !after.includes(step))
  const added = [...new Set(after)].filter((step) => !before.includes(step))
  /** By its old words, each reworded step's new ones. */
  const reworded = new Map<string, string>()
  const isFree = (step: string, text: string): boolean => !reworded.has(step) && ![...reworded.values()].includes(text)
  const gapsOf = (step: string, text: string): [Gap, Gap] => {
    const old = before.map((each) => reworded.get(each) ?? each)
    return [gapAround(step, old, after), gapAround(text, after, old)]
  }

  const pairs = gone.flatMap((step) => added.map((text) => ({ step, text, likeness: likenessOf(step, text, before) })))
  for (const { step, text, likeness } of pairs.toSorted((a, b) => b.likeness - a.likeness)) {
    if (likeness === 0 || !isFree(step, text)) continue
    if (likeness >= MIN_LIKENESS_IF_MOVED || isSamePlace(...gapsOf(step, text))) reworded.set(step, text)
  }
  // Wholly new words in a step's very place are its rewording, unless they put another call in place of its own.
  for (const { step, text } of pairs) {
    if (!isFree(step, text) || [step, text].every((each) => stepCalls(each).calls.length > 0)) continue
    const [old, now] = gapsOf(step, text)
    if (isSamePlace(old, now) && old.size === now.size && old.offset === now.offset) reworded.set(step, text)
  }
  return gone.map((step) => ({ step, ...(reworded.has(step) && { text: reworded.get(step) }) }))
}

/** A run of steps that the other list lacks, between two that it has. */
interface Gap {
  previous?: string
  next?: string
  size: number
  /** Where in it a step is. */
  offset: number
}

function gapAround(step: string, steps: readonly string[], others: readonly string[]): Gap {
  const at = steps.indexOf(step)
  const start = steps.findLastIndex((each, index) => index < at && others.includes(each))
  const found = steps.findIndex((each, index) => index > at && others.includes(each))
  const end = found < 0 ? steps.length : found
  return { previous: steps[start], next: steps[end], size: end - start - 1, offset: at - start - 1 }
}

function isSamePlace(one: Gap, other: Gap): boolean {
  return one.previous === other.previous && one.next === other.next
}

/** From 0 to 1. Words that other steps have too, and the `run` before a command, do not say which step is meant. */
function likenessOf(step: string, text: string, steps: readonly string[]): number {
  const own = contentStems(step)
  const common = contentStems(['run call', ...steps.filter((each) => each !== step)].join(' '))
  const distinctive = (stems: Set<string>): string[] => [...stems].filter((stem) => !common.has(stem))
  const [old, now] = [distinctive(own), distinctive(contentStems(text))]
  const shared = now.filter((stem) => own.has(stem)).length
  return shared && (2 * shared) / (old.length + now.length)
}
