import { InputError, messageOf } from '../events/errors.js'

/** A tool's input as a person types it: a JSON object, or else the text itself, as a shell command is. */
export function parseTypedInput(text: string, tool: string): unknown {
  // In the shell, `{ a; b; }` is a group of commands. To any other tool, a brace opens JSON.
  const isJson = (tool === 'Bash' ? /^\s*\{\s*["}]/ : /^\s*\{/).test(text)
  if (!isJson) return text
  try {
    return JSON.parse(text)
  } catch (error) {
    throw new InputError(`The input for ${tool} is not valid JSON: ${messageOf(error)}`)
  }
}
