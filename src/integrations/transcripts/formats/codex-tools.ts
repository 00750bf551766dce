import { quote } from '../../../calls/shell/quote.js'
import type { Call } from '../../../events/call.js'
import { parseJson } from '../../../events/json.js'
import { objectOf, stringOf } from '../../fields.js'

// Codex has had many names for its shell. Its hooks know one, so a call takes the shape that they would see.

export type ToolUse = Pick<Call, 'tool' | 'input'>

const SHELL_TOOLS = new Set(['shell', 'shell_command', 'exec_command', 'local_shell', 'container.exec'])
const SHELL_PROGRAM = /(?:^|[\\/])(?:(?:ba|z|da|k)?sh|fish|pwsh|powershell|cmd)(?:\.exe)?$/i
const SCRIPT_FLAG = /^(?:-[il]{0,2}c|-Command|\/c)$/i
const INNER_CALL = /^(?:exec_command\(\s*\{\s*"?cmd"?\s*:|(apply_patch)\()\s*"/

/** A call of Codex's, as its hooks would report it. */
export function codexToolUse(name: string, input: unknown): ToolUse {
  const fields = objectOf(input)
  if (name === 'apply_patch')
    return patch(stringOf(input) ?? stringOf(fields.input ?? fields.patch)) ?? { tool: name, input }
  return (SHELL_TOOLS.has(name) ? commandUse(fields.cmd ?? fields.command) : undefined) ?? { tool: name, input }
}

/** A command given as text or as a list of words. */
export function commandUse(command: unknown): ToolUse | undefined {
  if (typeof command === 'string') return { tool: 'Bash', input: { command } }
  if (!Array.isArray(command) || !command.every((word) => typeof word === 'string')) return undefined
  if (command[0] === 'apply_patch') return patch(command[1])
  const isScript = SHELL_PROGRAM.test(command[0] ?? '') && SCRIPT_FLAG.test(command.at(-2) ?? '')
  return commandUse(isScript ? command.at(-1) : command.map(quote).join(' '))
}

/** The one command or patch of an `exec` script that has just one, spelled out as a string. */
export function soleUse(script: unknown): ToolUse | undefined {
  const [, rest = '', another] = stringOf(script)?.split(/\btools\.(?=\w+\()/, 3) ?? []
  const match = another === undefined ? INNER_CALL.exec(rest) : null
  const text = match ? leadingString(rest.slice(match[0].length - 1)) : undefined
  return match?.[1] ? patch(text) : commandUse(text)
}

/** Whether an `exec` script calls on the shell or on a patch. */
export function runsCommands(script: unknown): boolean {
  return /\btools\.(?:exec_command|shell_command|apply_patch)\(/.test(stringOf(script) ?? '')
}

/** The string literal that opens `source`, unless it is only part of an expression. */
function leadingString(source: string): string | undefined {
  let end = 1
  while (end < source.length && source[end] !== '"') end += source[end] === '\\' ? 2 : 1
  return /^\s*[,})]/.test(source.slice(end + 1)) ? stringOf(parseJson(source.slice(0, end + 1))) : undefined
}

function patch(command: string | undefined): ToolUse | undefined {
  return command === undefined ? undefined : { tool: 'apply_patch', input: { command } }
}
