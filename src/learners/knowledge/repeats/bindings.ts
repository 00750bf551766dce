// Works out a group's bindings from what the agent had done before each telling, and what it did in answer.

import type { Action } from '../../../calls/actions/action.js'
import { commandCovers } from '../../../calls/bindings/command.js'
import { type Binding, FINISH, type Patterns } from '../../../events/bindings.js'
import { extractBindings } from '../grammar/rules.js'
import { contentStems } from '../language/lexicon.js'
import type { Group } from './group.js'
import { mayTell } from './tellings.js'

/** The agent's actions since the user's last message, and until their next. */
export interface Surroundings {
  before: Action[]
  answer: Action[]
}

/** A step is inferred only from what the agent did this many times, and in at least a third of its answers. */
const MIN_ANSWERS = 2
const MIN_SHARE = 1 / 3
const COMMAND_WORD = /^[a-z][\w:-]*$/i
const MAX_COMMAND_WORDS = 4

const NAMED_MOMENTS: [RegExp, string][] = [
  [/\bbefore (?:\w+ ){0,2}commit/i, 'git commit'],
  [/\bbefore (?:\w+ ){0,2}push/i, 'git push'],
  [/\bbefore (?:\w+ ){0,3}(?:pr|pull request)\b/i, 'gh pr create'],
]

/** Whether `bindingsFor` can make use of the surroundings, which take a query each. */
export function needsSurroundings({ subject, tellings }: Group): boolean {
  if (subject.practice) return subject.practice.isStep === true
  // To be told to run something shows only that it was wanted then. To be reminded shows that it was owed.
  return tellings.some(({ mood }) => mood === 'reminder')
}

/** A check where the answers agree on one, or else a reminder, if it is known when to give it. */
export function bindingsFor(group: Group, around: readonly Surroundings[]): Binding[] {
  const { subject, best } = group
  const stated = best.mood === 'ban' ? extractBindings(best.text) : []
  if (stated.length > 0) return stated
  const named = NAMED_MOMENTS.find(([wording]) => group.tellings.some(({ text }) => wording.test(text)))?.[1]
  const check = checkFrom(group, around, named ?? momentFrom(around))
  if (check) return [check]
  const when = subject.practice ? subject.practice.when : needsSurroundings(group) && best.instructs && FINISH
  return when ? [{ type: 'check', when, remind: true }] : []
}

/** If the person spoke up once the work was committed, the step is owed before the commit. */
function momentFrom(around: readonly Surroundings[]): Patterns {
  const committed = around.filter(({ before }) => before.some((action) => isRunOf(action, 'git commit')))
  return 2 * committed.length > around.filter(({ before }) => before.length > 0).length ? 'git commit' : FINISH
}

function checkFrom(group: Group, around: readonly Surroundings[], when: Patterns): Binding | undefined {
  const said = [...contentStems(group.tellings.map(({ text }) => text).join(' '))]
  const topic = group.subject.practice ? [...contentStems(group.subject.practice.name)] : group.subject.object
  // `linter` and `lint` have different stems, and the formatter may be `fmt`.
  const isAbout = (name: string): boolean =>
    [...contentStems(name)].some((stem) => topic.includes(stem) || said.includes(stem)) &&
    (topic.some((stem) => name.toLowerCase().includes(stem)) || mayTell(`run ${name}`, group.subject))
  const answers = around.map(({ answer }) => answer).filter((actions) => actions.length > 0)

  const flagged = usual(answers, (action) => {
    const flag = action.kind === 'run' && action.words.find((word) => /^--[a-z-]+$/.test(word) && isAbout(word))
    return flag && commandOf(action) ? `${commandOf(action)} ${flag}` : undefined
  })
  const command = usual(answers, (action) => {
    const words = commandOf(action)
    return words && isAbout(words) && !commandCovers(words, 'git commit') ? words : undefined
  })
  if (flagged && !(command && mayTell(`run ${command}`, group.subject))) {
    const at = flagged.lastIndexOf(' ')
    return { type: 'require', command: flagged.slice(0, at), flag: flagged.slice(at + 1) }
  }
  if (command) return { type: 'check', when, passed: command }
  const path = usual(answers, (action) => {
    const isWritten = action.kind === 'edit' || action.kind === 'create'
    return isWritten && /^[\w.][\w./-]*$/.test(action.path) && isAbout(action.path) ? action.path : undefined
  })
  return path ? { type: 'check', when, after: { change: ['**', '!*.md'] }, done: { change: `/${path}` } } : undefined
}

/** The program and its subcommands, without flags, paths and other operands. */
function commandOf(action: Action): string | undefined {
  if (action.kind !== 'run' || action.readOnly || action.asksHelp || action.inner) return undefined
  const end = action.words.findIndex((word) => !COMMAND_WORD.test(word))
  return action.words.slice(0, Math.min(end < 0 ? Infinity : end, MAX_COMMAND_WORDS)).join(' ') || undefined
}

function isRunOf(action: Action, command: string): boolean {
  return commandOf(action)?.startsWith(command) === true
}

/** What most answers have in common, if enough do. */
function usual(answers: readonly Action[][], pick: (action: Action) => string | undefined): string | undefined {
  const counts = new Map<string, number>()
  for (const actions of answers)
    for (const found of new Set(actions.flatMap((action) => pick(action) ?? [])))
      counts.set(found, (counts.get(found) ?? 0) + 1)
  const [found, times = 0] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? []
  return times >= Math.max(MIN_ANSWERS, MIN_SHARE * answers.length) ? found : undefined
}
