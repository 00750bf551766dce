import { Option } from 'commander'
import type { Binding } from '../../events/bindings.js'
import { InputError } from '../../events/errors.js'
import type { Edit } from '../../events/knowledge-events.js'
import { collect } from '../options.js'

export interface BindingFlags {
  text?: string
  bind?: string[]
  strict?: boolean
}

export const BINDING_FORMS = '"never X", "X instead of Y", "X needs --flag", "X before Y" or "none"'

const FORMS: [joint: string, build: (left: string, right: string) => Binding][] = [
  [' instead of ', (instead, command) => ({ type: 'forbid', command, instead })],
  [' needs ', (command, flag) => ({ type: 'require', command, flag })],
  [' before ', (first, before) => ({ type: 'order', first, before })],
]

export function bindOption(): Option {
  return new Option('--bind <binding>', `${BINDING_FORMS}; may be repeated`).argParser(collect)
}

export function editOf({ text, bind, strict }: BindingFlags): Edit {
  return { text, strict, bindings: bind && parseBindings(bind) }
}

/** A binding as a reviewer reads and types it. */
export function formatBinding(binding: Binding): string {
  if (binding.type === 'check') return JSON.stringify(binding)
  if (binding.type === 'order') return `${binding.first} before ${binding.before}`
  if (binding.type === 'require') return `${binding.command} needs ${binding.flag}`
  return binding.instead ? `${binding.instead} instead of ${binding.command}` : `never ${binding.command}`
}

/** Reads what `formatBinding` writes. */
export function parseBindings(texts: readonly string[]): Binding[] {
  return texts
    .map((text) => text.replaceAll('`', '').trim())
    .filter((text) => text !== '' && text !== 'none')
    .map(parseBinding)
}

function parseBinding(text: string): Binding {
  if (/^never /i.test(text)) return { type: 'forbid', command: text.replace(/^never (?:run )?/i, '') }
  for (const [joint, build] of FORMS) {
    const at = text.indexOf(joint)
    if (at > 0) return build(text.slice(0, at).replace(/^use /i, ''), text.slice(at + joint.length))
  }
  throw new InputError(`"${text}" is no binding. Write ${BINDING_FORMS}.`)
}
