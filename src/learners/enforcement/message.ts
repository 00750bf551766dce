// What is said to an agent about written rules: the user's own words, and the way forward.

import type { Action } from '../../calls/actions/action.js'
import { commandText } from '../../calls/bindings/command.js'
import { listOf, withFlag } from '../../calls/bindings/expand.js'
import { type ActionPattern, TEXT_LIMITS, type WrittenRule } from '../../events/bindings.js'
import { withoutWrapping } from '../../events/instructions/quotes.js'
import { FINISH_OPENING, HOLD_OPENING, NOTE_OPENING, SAID_IN_SESSION, whyHint } from '../../events/own-words.js'
import type { WrittenHold } from '../../ledger/context.js'
import { RULES_FILE_RULE } from './built-in.js'
import type { Breach } from './decide.js'
import type { OwedStep } from './steps.js'

/** For one rule, as for all advice. Each further rule has as much room again as it needs, up to `MORE_CHARS`. */
const MESSAGE_CHARS = 500
const MORE_CHARS = 300
const MIN_QUOTE_CHARS = 100
/** An agent acts on a short list, and skims a long one. The rest come up at the next attempt. */
export const MAX_RULES = 8
const MAX_DEMANDS = 6
/** Of the ways to take one step. */
const MAX_WAYS = 4
const CODE_CHARS = 80
/** A command that is to be run is cut only if it is longer than any that a binding may hold. */
const COMMAND_CHARS = 200
const VERBS = { read: 'reads', edit: 'changes', create: 'creates', delete: 'removes', commit: 'commits' }
const PATH_STEPS = { read: 'read', change: 'update', create: 'create', delete: 'remove', commit: 'stage' }

export function holdMessage(breaches: readonly Breach[]): string {
  const isStrict = breaches.some(({ rule }) => rule.strict)
  const repeat = isStrict
    ? 'The rule is strict: repeating the call will not run it.'
    : 'Repeating the call will run it.'
  return message(HOLD_OPENING, breaches, repeat)
}

export function finishMessage(breaches: readonly Breach[]): string {
  return message(FINISH_OPENING, breaches, 'If that cannot be done, say so and stop.')
}

export function reminderMessage(breaches: readonly Breach[], opening = NOTE_OPENING): string {
  return message(opening, breaches, '')
}

/** For a rule that would have come up, had its line still been there. */
export function goneMessage({ id, words, sources }: WrittenRule): string {
  const file = code(sources?.[0]?.file ?? '')
  const quote = cut(quoted(words), 2 * MIN_QUOTE_CHARS)
  return `${NOTE_OPENING} the rule "${quote}" no longer holds, since ${file} no longer says so. Tell the user. ${whyHint(id)}`
}

export function fixFor(breaches: readonly Breach[]): WrittenHold['fix'] {
  const steps = unique(breaches.flatMap(({ owed }) => owed.flatMap(({ step }) => listOf(step.run).slice(0, 1))))
  if (steps.length > 0) return { kind: 'before', use: steps.join(' && '), example: steps.join(' && ') }
  const [{ binding: { instead, adds } = {}, at } = {}] = breaches
  if (instead === undefined) return undefined
  const typed = at?.action.kind === 'run' ? commandText(at.action.words) : ''
  if (adds) return { kind: 'add', use: adds, example: withFlag(typed, adds) }
  const banned = listOf(at?.pattern.run).find((command) => `${typed} `.startsWith(`${command} `))
  return { kind: 'replace', use: instead, example: banned ? instead + typed.slice(banned.length) : instead }
}

function message(opening: string, breaches: readonly Breach[], ending: string): string {
  const rules = unique(breaches.map(({ rule }) => rule))
  const said = new Set<string>()
  const frame = [opening, ending].join('  ').length
  const sentences = rules.map((rule, at) => {
    // Two rules may ask for the same step.
    const demands = breaches.filter((breach) => breach.rule === rule).flatMap(demandsFor)
    const fresh = unique(demands)
      .filter((each) => !said.has(each))
      .slice(0, MAX_DEMANDS)
    for (const each of fresh) said.add(each)
    const demand = fresh.join(' ')
    if (rule.id === RULES_FILE_RULE.id) return `${rule.words} ${demand}`
    const intro = introOf(rule, rules[at - 1])
    const around = (quote: string): string => `${intro} "${quote}" ${demand}`.trimEnd()
    const room = (at === 0 ? MESSAGE_CHARS - frame : MORE_CHARS) - around('').length - whyHint(rule.id).length - 1
    return around(shortened(rule, Math.max(room, MIN_QUOTE_CHARS)))
  })
  return [opening, ...sentences, ending, ...rules.map(({ id }) => whyHint(id))].filter(Boolean).join(' ')
}

/** Whose words a rule has. Only the first of a message follows a colon. */
function introOf({ sources, approved, correction }: WrittenRule, previous: WrittenRule | undefined): string {
  const file = sources?.[0]?.file
  const also = previous && previous.sources?.[0]?.file === file ? ' also' : ''
  if (file !== undefined) return `${cut(oneLine(file), CODE_CHARS)}${also} says`
  return `${previous ? 'The' : 'the'} user${also} ${correction ? SAID_IN_SESSION : approved ? 'approved' : 'said'}`
}

function demandsFor({ binding, at, owed }: Breach): string[] {
  if (owed.length > 0) return owed.map((step) => stepDemand(step, at ? 'first' : 'now'))
  if (binding.remind || !at) return []
  if (binding.asked) return ["The user's latest message does not ask for this: ask them first."]
  const { action, pattern } = at
  const named = code(listOf(pattern.run).length === 1 ? (listOf(pattern.run)[0] ?? '') : subjectOf(action))
  if (binding.adds) return [`Add ${code(binding.adds)} to ${named}.`]
  if (binding.instead) return [`Use ${code(binding.instead, COMMAND_CHARS)} in place of ${named}.`]
  const texts = [...textLimits(pattern, 'matches'), ...binding.except.flatMap((each) => textLimits(each, 'must match'))]
  const verb = 'path' in action ? VERBS[action.kind] : 'runs'
  const branch = action.branch && [pattern, ...binding.except].some((each) => each.branch) && code(action.branch)
  return [`This call ${verb} ${named}${branch ? ` for the branch ${branch}` : ''}.`, ...texts]
}

function stepDemand({ step, why, since }: OwedStep, when: 'first' | 'now'): string {
  const commands = [step.run, step.tool, step.sql].flatMap((each) => listOf(each))
  const [command, ...others] = commands.slice(0, MAX_WAYS).map((each) => code(each, COMMAND_CHARS))
  const [folder] = listOf(step.in)
  const place = folder && folder !== '.' ? ` in ${code(folder)}` : ''
  const name = `${command}${others.length > 0 ? ` (or ${others.join(', or ')})` : ''}${place}`
  const verb = step.tool && !step.run ? 'call' : 'run'
  const onPaths = Object.entries(PATH_STEPS).flatMap(([subject, action]) => {
    const paths = listOf(step[subject as keyof typeof PATH_STEPS]).filter((path) => !path.startsWith('!'))
    return paths.length > 0 ? `${action} ${paths.map((path) => code(path)).join(' or ')}` : []
  })
  if (onPaths.length > 0 || command === undefined) {
    const ways = [...onPaths, ...(command ? [`${verb} ${name}`] : [])].join(' or ')
    return `${ways.charAt(0).toUpperCase()}${ways.slice(1)} ${when}.`
  }
  const run = `${verb} it ${when}`
  const change = since && `${code(subjectOf(since))} ${'path' in since ? 'changed' : 'ran'}`
  return {
    missing: `${name} has not succeeded in this session: ${run}.`,
    failed: `${name} failed when it last ran: make it pass ${when}.`,
    stale: `${name} has not passed since ${change}: ${run}.`,
    unawaited: `This call would go on even if ${name} failed: run that by itself first.`,
  }[why]
}

/** The text itself is never quoted, since it may be a file's contents. */
function textLimits(pattern: ActionPattern, verb: string): string[] {
  return TEXT_LIMITS.flatMap((field) => {
    const regex = pattern[field]
    return regex === undefined ? [] : [`Its ${field} ${verb} ${code(regex, COMMAND_CHARS)}.`]
  })
}

function subjectOf(action: Action): string {
  if (action.kind === 'run') return commandText(action.words)
  if (action.kind === 'sql') return `${action.verb.toUpperCase()} ${action.tables.join(', ')}`.trim()
  return action.kind === 'tool' ? action.name : action.path
}

/** A quote that is too long keeps its start and its reason. */
function shortened(rule: WrittenRule, room: number): string {
  const [words, consequence] = [quoted(rule.words), quoted(rule.consequence ?? '')]
  const start = cut(words, room)
  if (start.includes(consequence) || !words.includes(consequence)) return start
  const reason = cut(consequence, Math.floor(room / 2))
  return `${cut(words.slice(0, words.indexOf(consequence)).trimEnd(), room - reason.length - 1)} ${reason}`
}

function code(text: string, limit = CODE_CHARS): string {
  return `\`${cut(oneLine(text), limit)}\``
}

function cut(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`
}

/** A rule's words on one line. The lines of a code block stay apart, or they would read as one command. */
function quoted(words: string): string {
  return withoutWrapping(words).split('\n').map(oneLine).filter(Boolean).join(' ⏎ ')
}

/** Without control characters, since a message goes to a model and often to a terminal. */
function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim()
}

function unique<T>(items: readonly T[]): T[] {
  return [...new Set(items)]
}
