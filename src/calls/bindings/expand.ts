// A binding may be written briefly. Whatever matches, checks or describes one works on the single form made here.

import {
  type ActionPattern,
  type Binding,
  type CheckBinding,
  FINISH,
  type OneOrMore,
  type Patterns,
  type ShortBinding,
} from '../../events/bindings.js'

/** A binding with every list spelled out. */
export interface ExpandedBinding extends Pick<CheckBinding, 'instead' | 'asked' | 'remind'> {
  /** It comes up at the end of a turn, and `when` is empty. */
  atFinish: boolean
  when: ActionPattern[]
  except: ActionPattern[]
  after: ActionPattern[]
  within: string[]
  passed: ActionPattern[]
  done: ActionPattern[]
  /** The flag or variable that the command lacks, where `instead` only adds that. */
  adds?: string
}

/** A command with one of these words hands work on, or its result depends on the code. */
const DEPENDS_ON_CODE =
  /\b(?:commit|push|pr|publish|release|deploy|apply|tests?|pytest|lint|check|typecheck|build|compile|fmt|format)\b/
/** What it sets up stays as it is when code changes. */
const SETS_UP = /\b(?:install|ci|sync|up|start|login|auth|activate|source|use|pull|fetch|init|setup)\b/

export function expandBinding(binding: Binding): ExpandedBinding {
  const { type, when, except, after, within, passed, done, ...condition } = toCheckBinding(binding)
  const atFinish = when === FINISH
  return {
    ...condition,
    ...(binding.type === 'require' && { adds: binding.flag }),
    atFinish,
    when: atFinish ? [] : toPatterns(when),
    except: toPatterns(except),
    after: toPatterns(after),
    within: listOf(within),
    passed: toPatterns(passed),
    done: toPatterns(done),
  }
}

/** The commands that a binding is about, by which a text can be told to concern it. */
export function boundCommands(binding: Binding): string[] {
  return expandBinding(binding).when.flatMap(({ run }) => listOf(run))
}

/** The commands that a binding tells an agent to run. */
export function wantedBy({ instead, passed, done }: ExpandedBinding): string[] {
  return [...listOf(instead), ...plainCommands([...passed, ...done])]
}

/** Whether a rule with these bindings can hold no call. */
export function onlyReminds(bindings: readonly Binding[]): boolean {
  return bindings.every((binding) => expandBinding(binding).remind)
}

/** The commands of those patterns that have no limits. */
export function plainCommands(patterns: readonly ActionPattern[]): string[] {
  return patterns.flatMap(({ run, ...limits }) => (Object.keys(limits).length === 0 ? listOf(run) : []))
}

/** The same binding in the full form. */
export function toCheckBinding(binding: Binding): CheckBinding {
  return binding.type === 'check' ? binding : { type: 'check', ...fromShort(binding) }
}

function fromShort(binding: ShortBinding): Omit<CheckBinding, 'type'> {
  switch (binding.type) {
    case 'forbid':
      return { when: binding.command, ...(binding.instead && { instead: binding.instead }) }
    case 'require':
      return { when: binding.command, instead: withFlag(binding.command, binding.flag) }
    case 'order': {
      const { first, before } = binding
      const goesStale = DEPENDS_ON_CODE.test(`${first} ${before}`) && !SETS_UP.test(first)
      return { when: before, [goesStale ? 'passed' : 'done']: first }
    }
  }
}

/** A variable goes before its command, and a flag after it. */
export function withFlag(command: string, flag: string): string {
  return /^\w+=/.test(flag) ? `${flag} ${command}` : `${command} ${flag}`
}

export function listOf<T>(value: OneOrMore<T> | undefined): T[] {
  return Array.isArray(value) ? value : value === undefined ? [] : [value]
}

function toPatterns(patterns: Patterns | undefined): ActionPattern[] {
  return listOf(patterns).map((each) => (typeof each === 'string' ? { run: each } : each))
}
