import { Option } from 'commander'
import type { Binding, ShortBinding } from '../../events/bindings.js'
import { InputError } from '../../events/errors.js'
import { parseJson } from '../../events/json.js'
import type { Edit } from '../../events/knowledge-events.js'
import { collect } from '../options.js'

export interface BindingFlags {
  text?: string
  bind?: string[]
  strict?: boolean
}

export const BINDING_FORMS =
  '"never X", "X instead of Y", "X needs --flag", "X before Y", any binding as JSON, or "none"'

const IS_JSON = /^\s*[[{]/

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

/** Bindings on one line, as a reviewer types them. */
export function formatBindings(bindings: readonly Binding[]): string {
  const short = bindings.filter((binding) => binding.type !== 'check')
  return short.length === bindings.length ? short.map(formatShort).join('; ') : JSON.stringify(bindings)
}

function formatShort(binding: ShortBinding): string {
  if (binding.type === 'order') return `${binding.first} before ${binding.before}`
  if (binding.type === 'require') return `${binding.command} needs ${binding.flag}`
  return binding.instead ? `${binding.instead} instead of ${binding.command}` : `never ${binding.command}`
}

/** Reads what `formatBindings` writes. */
export function parseBindingLine(line: string): Binding[] {
  return parseBindings(IS_JSON.test(line) ? [line] : line.split('; '))
}

function parseBindings(texts: readonly string[]): Binding[] {
  return texts.flatMap((text) => {
    if (IS_JSON.test(text)) return parseFull(text)
    const words = text.replaceAll('`', '').trim()
    return words === '' || words === 'none' ? [] : parseShort(words)
  })
}

/** The memory checks the fields. */
function parseFull(json: string): Binding[] {
  const parsed = parseJson(json)
  if (parsed === undefined) throw new InputError(`This binding is not valid JSON: ${json}`)
  return [parsed].flat().map((binding) => ({ type: 'check', ...(binding as object) }) as Binding)
}

function parseShort(text: string): Binding {
  if (/^never /i.test(text)) return { type: 'forbid', command: text.replace(/^never (?:run )?/i, '') }
  for (const [joint, build] of FORMS) {
    const at = text.indexOf(joint)
    if (at > 0) return build(text.slice(0, at).replace(/^use /i, ''), text.slice(at + joint.length))
  }
  throw new InputError(`"${text}" is no binding. Write ${BINDING_FORMS}.`)
}
