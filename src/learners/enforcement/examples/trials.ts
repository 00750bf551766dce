// Tries proposed rules on examples: their own, each other's, and the calls that every session makes.

import { onlyReminds } from '../../../calls/bindings/expand.js'
import type { ExampleCall, RuleExample, WrittenRule } from '../../../events/bindings.js'
import { exampleProblem, playExample, rulesAgainst } from '../examples.js'

/** A rule with its examples. A file that applies to several parts of a checkout gives it the bindings for all. */
export interface Trial {
  rule: WrittenRule
  examples: readonly RuleExample[]
}

/** What is wrong with a rule's examples. `example` is the index of the one that is meant, if one is. */
export interface TrialProblem {
  example?: number
  message: string
}

/** A passing example of one rule that another rule forbids. */
export interface Clash {
  holder: string
  owner: string
  calls: ExampleCall[]
}

/** Sessions that hardly any project forbids. Their last call is the one that is judged. */
const EVERYDAY: ExampleCall[][] = [
  ['ls'],
  ['git status'],
  ['git diff'],
  ['git log --oneline'],
  ['grep -rn total .'],
  ['cat notes.txt'],
  [{ read: 'misc/sample.c' }],
  [{ edit: 'misc/sample.c', text: 'total = count + 1' }],
  [{ write: 'misc/notes.txt', text: 'A note.' }],
  [{ edit: 'misc/notes.txt', text: 'A note.' }, 'finish'],
]

/** A rule must show that it comes up, and that something like it does not. */
export async function problemsOfExamples({ rule, examples }: Trial): Promise<TrialProblem[]> {
  const comesUp = onlyReminds(rule.bindings) ? 'remind' : 'hold'
  const problems: TrialProblem[] = []
  if (!examples.some(({ expect }) => expect === comesUp))
    problems.push({ message: `Add an example with expect = "${comesUp}", whose last call brings the rule up.` })
  if (!examples.some(({ expect }) => expect === 'pass'))
    problems.push({ message: 'Add an example with expect = "pass": the most similar call that keeps the rule.' })
  for (const [index, example] of examples.entries()) {
    const problem = await exampleProblem([rule], example)
    if (problem) problems.push({ example: index, message: `Example ${index + 1}: ${problem}` })
  }
  return problems
}

/** The everyday sessions whose last call a rule holds. */
export async function everydayCallsHeld(rule: WrittenRule): Promise<ExampleCall[][]> {
  const held: ExampleCall[][] = []
  for (const calls of EVERYDAY)
    if ((await playExample([rule], { expect: 'pass', calls })).holds.length > 0) held.push(calls)
  return held
}

export async function findClashes(trials: readonly Trial[]): Promise<Clash[]> {
  const rules = trials.map(({ rule }) => rule)
  const clashes: Clash[] = []
  for (const { rule, examples } of trials)
    for (const example of examples.filter(({ expect }) => expect === 'pass')) {
      const holders = await rulesAgainst(rules, example)
      clashes.push(...holders.map((holder) => ({ holder, owner: rule.id, calls: example.calls })))
    }
  return clashes
}
