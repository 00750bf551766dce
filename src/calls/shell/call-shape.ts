// Parts that stand for a command with its values left out, for mistakes that come back with other values.

import { CHANGES, identityOf, type Part, part } from '../part.js'
import { contentKey, locate, type PathContext } from '../paths.js'
import { routePart } from '../route.js'
import { OMITTED } from '../structure.js'
import { hasFlag } from './command-line.js'
import { HTTP_CLIENTS } from './programs.js'
import type { Invocation } from './unwrap.js'

/** `parts` are the command's others. */
export function shapeParts(command: Invocation, parts: readonly Part[], paths: PathContext | undefined): Part[] {
  const whole = parts.find(({ kind }) => kind === 'command')
  return whole ? [argumentsPart(command, whole, paths), ...routeParts(command)] : []
}

/** The names of its flags and the number of its operands, which decide whether one is missing. */
function argumentsPart(command: Invocation, whole: Part, paths: PathContext | undefined): Part {
  const { program, subcommands, flags, operands, script, words, stdin, operator } = command
  const names = [...new Set(flags.map(({ name }) => name))].sort()
  const isFed = stdin !== undefined || operator === '|'
  const name = [program, script?.value, ...subcommands, ...names, ...operands.map(() => OMITTED)].filter(Boolean)
  const file = script ?? words.find(({ value }, at) => at === 0 && value.includes('/'))
  return part('arguments', [identityOf(whole), ...names, operands.length].join(' '), name.join(' '), {
    invalidatedBy: file && paths ? [contentKey(locate(file.value, paths).id)] : [CHANGES.packages, CHANGES.scripts],
    unsure: isFed || command.env.length > 0 || operands.some(({ dynamic }) => dynamic),
  })
}

function routeParts(command: Invocation): Part[] {
  const { program, subcommands, flags, operands } = command
  const isApi = program === 'gh' && subcommands[0] === 'api'
  if (!isApi && !HTTP_CLIENTS.has(program)) return []
  const given = flags.find(({ name }) => /^(?:-X|--method|--request)$/.test(name))?.value
  const sends = hasFlag(command, isApi ? /^(?:-[fF]|--(?:raw-)?field|--input)$/ : /^(?:-[dF]|--(?:data|json|form).*)$/)
  const url = operands.find(({ value }) => (isApi ? value.includes('/') : /^https?:/.test(value)))
  const route = url && !url.dynamic && routePart(program, given ?? (sends ? 'POST' : 'GET'), url.value)
  return route ? [route] : []
}
