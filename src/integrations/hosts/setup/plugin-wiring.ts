import { readFileSync } from 'node:fs'
import { InputError } from '../../../events/errors.js'
import { parseJson } from '../../transcripts/json/parse.js'
import type { Wiring } from './wiring.js'

const HEADER = '// Written by `hardwon init`, which also replaces it. `hardwon uninstall` removes it.'
const COMMAND_LINE = /^const COMMAND = (.*);/m

/** A file that is Hardwon's alone: a compiled module of `src/hosts`, with the hook's command filled in. */
export function pluginWiring(module: string): Wiring {
  const isOurs = (text: string): boolean => text.startsWith(HEADER)
  const pluginFor = (command: string): string => {
    const source = readFileSync(new URL(`../${module}`, import.meta.url), 'utf8')
    return `${HEADER}\n${source.replace(COMMAND_LINE, () => `const COMMAND = ${JSON.stringify(command)};`)}`
  }
  return {
    add(text, commands) {
      if (text !== undefined && !isOurs(text)) throw new InputError('it is a plugin that Hardwon did not write')
      const isCurrent = commands.map(pluginFor).includes(text?.replaceAll('\r\n', '\n') ?? '')
      return text !== undefined && isCurrent ? text : pluginFor(commands[0])
    },
    remove: (text) => (isOurs(text) ? undefined : text),
    inspect(text) {
      if (!isOurs(text)) return { events: [], missing: ['plugin'], commands: [] }
      return { events: ['plugin'], missing: [], commands: [String(parseJson(COMMAND_LINE.exec(text)?.[1] ?? ''))] }
    },
  }
}
