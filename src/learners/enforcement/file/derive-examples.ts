// Makes simple examples for a rule that came with none. They are guessed from its bindings, and then run.

import { posix } from 'node:path'
import { type ExpandedBinding, expandBinding, listOf } from '../../../calls/bindings/expand.js'
import { type ActionPattern, type ExampleCall, FINISH, type RuleExample } from '../../../events/bindings.js'
import { digest } from '../../../events/digest.js'
import { exampleProblem } from '../examples.js'
import { type RuleEntry, ruleOfEntry } from './format.js'

const SOME_CODE = 'src/example.ts'

/** A call that brings the rule up, and if possible one like it that passes. None if no guess brings it up. */
export async function deriveExamples(entry: RuleEntry): Promise<RuleExample[]> {
  const isRight = async (example: RuleExample): Promise<boolean> =>
    !(await exampleProblem([ruleOfEntry(entry)], example))
  const expanded = entry.bindings.map(expandBinding)
  // To pass, a call must take the steps of every binding that comes up with it.
  const withAllSteps = (binding: ExpandedBinding): ExpandedBinding => {
    const alike = expanded.filter(({ when }) => digest(when) === digest(binding.when))
    return { ...binding, passed: alike.flatMap(({ passed }) => passed), done: alike.flatMap(({ done }) => done) }
  }
  const guesses = expanded.map(withAllSteps).flatMap((binding) => [binding, ...atItsPlace(binding)])
  for (const [broken, kept] of guesses.map(guessExamples))
    if (broken && (await isRight(broken))) return kept && (await isRight(kept)) ? [broken, kept] : [broken]
  return []
}

/** The binding with its first pattern moved to where it is for, since a call elsewhere may not bring it up. */
function atItsPlace(binding: ExpandedBinding): ExpandedBinding[] {
  const [[pattern], place] = [binding.when, pathMatching(binding.within)]
  if (!pattern || !place) return []
  const folder = posix.dirname(place)
  const moved = { ...pattern, in: folder }
  if (pattern.change) moved.change = posix.join(folder, posix.basename(pathMatching(listOf(pattern.change)) ?? ''))
  return [{ ...binding, when: [moved], within: [] }]
}

function guessExamples(expanded: ExpandedBinding): RuleExample[] {
  const { atFinish, when, after, within, remind } = expanded
  const last = atFinish ? FINISH : when[0] && callMatching(when[0])
  if (!last) return []
  // The end of a turn brings a rule up only after a change, and a rule for a folder only after work in it.
  const needsWork = atFinish || (within.length > 0 && when[0]?.run !== undefined)
  const work = after[0] ? callMatching(after[0]) : needsWork && { edit: pathMatching(within) ?? SOME_CODE }
  const opening = work ? [work] : []
  const branch = listOf(when[0]?.branch).find((name) => !name.startsWith('!'))
  const setting = branch ? { branch: withoutWildcards(branch) } : {}
  const kept = wayToKeep(expanded, last)
  return [
    { expect: remind ? 'remind' : 'hold', ...setting, calls: [...opening, last] },
    ...(kept ? [{ expect: 'pass' as const, ...setting, ...kept, calls: [...opening, ...kept.calls] }] : []),
  ]
}

function wayToKeep(
  { when, except, instead, asked, passed, done }: ExpandedBinding,
  last: ExampleCall,
): Pick<RuleExample, 'calls' | 'said' | 'branch'> | undefined {
  const steps = [...passed, ...done].flatMap((step) => callMatching(step) ?? [])
  const spared = except[0] && callMatching(except[0])
  if (steps.length > 0) return { calls: [...steps, last] }
  if (instead) return { calls: [instead] }
  if (asked && typeof last === 'string') return { said: `Please run \`${last}\`.`, calls: [last] }
  if (spared) return { calls: [spared] }
  if (when[0]?.branch) return { branch: 'example', calls: [last] }
  if (typeof last === 'object' && 'edit' in last) return { calls: [{ read: last.edit }] }
  return undefined
}

function callMatching(pattern: ActionPattern): ExampleCall | undefined {
  const [run, sql, tool, folder] = [pattern.run, pattern.sql, pattern.tool, pattern.in].map((each) => listOf(each)[0])
  const [read, edit, write, deleted, staged] = (['read', 'change', 'create', 'delete', 'commit'] as const).map((kind) =>
    pathMatching(listOf(pattern[kind])),
  )
  if (run) return withoutWildcards(folder && folder !== '.' ? `cd ${folder} && ${run}` : run)
  if (edit) return { edit }
  if (write) return { write }
  if (read) return { read }
  if (deleted) return `rm ${deleted}`
  if (staged) return `git add ${staged}`
  if (sql) return { sql }
  return tool ? { tool: withoutWildcards(tool), ...(pattern.args && { args: pattern.args }) } : undefined
}

function pathMatching(globs: string[]): string | undefined {
  const glob = globs.find((each) => !each.startsWith('!'))
  return glob && withoutWildcards(glob.replace(/^\.?\/|\*\*\//g, '').replace(/\/$/, '/*'))
}

/** Takes the first of each choice. */
function withoutWildcards(text: string): string {
  return text
    .replace(/\{([^{},]*),[^{}]*\}/g, '$1')
    .replace(/\[(\w)[^[\]]*\]/g, '$1')
    .replace(/\*+/g, 'example')
}
