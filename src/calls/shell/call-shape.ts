// Parts that stand for a command with its values left out, for mistakes that come back with other values.

import { CHANGES, identityOf, type Part, part } from '../part.js'
import { contentKey, locate, type PathContext } from '../paths.js'
import { routePart } from '../route.js'
import { OMITTED } from '../structure.js'
import { hasFlag, headOf, SUBCOMMAND } from './command-line.js'
import { DATABASE_CLIENTS, HTTP_CLIENTS, isAmong, REMOTE_COMMANDS } from './programs.js'
import type { Invocation } from './unwrap.js'

/** `parts` are the command's others. */
export function shapeParts(command: Invocation, parts: readonly Part[], paths: PathContext | undefined): Part[] {
  const whole = parts.find(({ kind }) => kind === 'command')
  if (!whole) return []
  return relays(command) ? routeParts(command) : [argumentsPart(command, whole, paths)]
}

/** It hands on code, a command or a request, and what is missing there does not show in its own arguments. */
function relays(command: Invocation): boolean {
  const { program, code } = command
  const isClient = HTTP_CLIENTS.has(program) || DATABASE_CLIENTS.has(program) || isGitHubApi(command)
  return isClient || code !== undefined || program === 'xargs' || isAmong(REMOTE_COMMANDS, headOf(command))
}

function isGitHubApi({ program, subcommands }: Invocation): boolean {
  return program === 'gh' && subcommands[0] === 'api'
}

/** The names of its flags and the number of its operands, which decide whether one is missing. */
function argumentsPart(command: Invocation, whole: Part, paths: PathContext | undefined): Part {
  const { program, subcommands, flags, operands, script, words, stdin, operator } = command
  const names = [...new Set(flags.map(({ name }) => name))].sort()
  const isFed = stdin !== undefined || operator === '|'
  // A plain word that is no flag's value may be a subcommand, which has arguments of its own.
  const isKept = (word: string): boolean => SUBCOMMAND.test(word) && !flags.some(({ value }) => value === word)
  const attached = words.filter(({ value }) => /^-[\w-]+=/.test(value)).map(() => OMITTED)
  const shape = [...names, ...attached, ...operands.map(({ value }) => (isKept(value) ? value : OMITTED))]
  const name = [program, script?.value, ...subcommands, ...shape].filter(Boolean)
  const file = script ?? words.find(({ value }, at) => at === 0 && value.includes('/'))
  return part('arguments', [identityOf(whole), ...shape].join(' '), name.join(' '), {
    invalidatedBy: file && paths ? [contentKey(locate(file.value, paths).id)] : [CHANGES.packages, CHANGES.scripts],
    unsure: isFed || command.env.length > 0 || operands.some(({ dynamic }) => dynamic),
  })
}

function routeParts(command: Invocation): Part[] {
  const { program, flags, operands } = command
  const isApi = isGitHubApi(command)
  if (!isApi && !HTTP_CLIENTS.has(program)) return []
  const given = flags.find(({ name }) => /^(?:-X|--method|--request)$/.test(name))?.value
  const sends = hasFlag(command, isApi ? /^(?:-[fF]|--(?:raw-)?field|--input)$/ : /^(?:-[dF]|--(?:data|json|form).*)$/)
  const url = operands.find(({ value }) => (isApi ? value.includes('/') : /^https?:/.test(value)))
  const route = url && !url.dynamic && routePart(program, given ?? (sends ? 'POST' : 'GET'), url.value)
  return route ? [route] : []
}
