import { readFileSync } from 'node:fs'
import { type Node, stripComments } from 'jsonc-parser'
import { InputError } from '../../../events/errors.js'
import { parseJson } from '../../../events/json.js'
import { objectOf, objectsOf } from '../../fields.js'
import type { HookEntries, Host } from '../host.js'
import { isOwnCommand } from '../host-settings.js'
import { hookCommands, type StoreOptions } from './commands.js'
import { appendMember, isBlank, parseSettings, removeMember, replaceValue, valueAt } from './json-edit.js'

/** Puts Hardwon into the text of a host's file, and takes it out. Undefined text stands for no file. */
export interface SettingsEditor {
  /** Brings what is there up to date. A command that was written for another platform is as good as this one's. */
  add(text: string | undefined, options: StoreOptions, platform?: NodeJS.Platform): string
  /** `original` is the file as it was before `add`: what was empty there is kept though it is empty again. */
  remove(text: string, original: string | undefined): string | undefined
  /** The events that call Hardwon and those that should, and with which commands. */
  inspect(text: string): { events: string[]; missing: string[]; commands: string[]; isOutdated?: boolean }
}

/** One of Hardwon's hooks in a file. */
interface OwnHook {
  event: string
  command: Node
  handler: Node
  /** What to remove with it: its group, unless the user has put other hooks there. */
  entry: Node
}

interface Field {
  object: Node
  key: string
  value: unknown
}

type EventEntries = HookEntries & { host: string; events: string[] }

const HEADER = '// Written by `hardwon init`, which also replaces it. `hardwon uninstall` removes it.'
const COMMAND_LINE = /^(?:const|var) COMMAND = (.*);/m

export function settingsEditor({ name: host, events, setup: { content } }: Host): SettingsEditor {
  if ('plugin' in content) return pluginEditor(host, content.plugin)
  return hooksEditor({ ...content, host, events: Object.keys(events) })
}

/** Hooks in the lists under `hooks`, in a JSON file that holds the user's other settings too. */
function hooksEditor(entries: EventEntries): SettingsEditor {
  return {
    add: (text = '', options, platform) => add(withObject(text), entries, options, platform),
    remove: (text, original) => withoutHooks(text, entries, original),
    inspect(text) {
      const own = ownHooks(withObject(text))
      const events = [...new Set(own.map(({ event }) => event))]
      return {
        events,
        missing: entries.events.filter((event) => !events.includes(event)),
        commands: [...new Set(own.map(({ command }) => String(command.value)))],
        isOutdated: own.some((hook) => lacksMode(hook, entries) || missingField(hook, entries)),
      }
    },
  }
}

function add(settings: string, entries: EventEntries, options: StoreOptions, platform?: NodeJS.Platform): string {
  const { host, events, entry, modes, required = {} } = entries
  const commandsFor = (event: string): [string, string] =>
    hookCommands({ host, store: options.store, scope: options.scope, mode: modes?.[event] }, platform)
  let text = settings
  for (const [key, value] of Object.entries({ ...required, hooks: {} })) {
    const root = parseSettings(text)
    if (!valueAt(root, key)) text = appendMember(text, root, value, key)
  }
  // From the last, so that earlier offsets hold. A timeout or a matcher that the user has changed stays theirs.
  for (const own of ownHooks(text).reverse()) {
    const commands = commandsFor(own.event)
    if (!commands.includes(own.command.value)) text = replaceValue(text, own.command, commands[0])
  }
  const findGap = (): Field | undefined => ownHooks(text).flatMap((own) => missingField(own, entries) ?? [])[0]
  for (let gap = findGap(); gap; gap = findGap()) text = appendMember(text, gap.object, gap.value, gap.key)
  const present = ownHooks(text).map(({ event }) => event)
  for (const event of events.filter((each) => !present.includes(each))) {
    const hooks = valueAt(parseSettings(text), 'hooks')
    if (hooks?.type !== 'object') throw new InputError('its "hooks" is not an object')
    const list = valueAt(hooks, event)
    if (list && list.type !== 'array') throw new InputError(`its "hooks.${event}" is not a list`)
    const added = entry(commandsFor(event)[0], event)
    text = list ? appendMember(text, list, added) : appendMember(text, hooks, [added], event)
  }
  return text
}

function lacksMode({ event, command }: OwnHook, { modes }: EventEntries): boolean {
  return modes?.[event] !== undefined && !command.value.includes(` --${modes[event]}`)
}

/** A field that this version's entry has and a hook lacks. A group that has the user's hooks too is theirs. */
function missingField({ event, handler, entry: group }: OwnHook, { entry }: EventEntries): Field | undefined {
  const wanted = entry('', event)
  const fieldsOf = (object: Node, fields: unknown): Field[] =>
    Object.entries(objectOf(fields)).map(([key, value]) => ({ object, key, value }))
  return [
    ...fieldsOf(handler, objectsOf(wanted.hooks)[0] ?? wanted),
    ...(group !== handler && 'hooks' in wanted ? fieldsOf(group, wanted) : []),
  ].find(({ object, key }) => !valueAt(object, key))
}

function withoutHooks(
  settings: string,
  { required = {} }: EventEntries,
  original: string | undefined,
): string | undefined {
  const events = new Set(ownHooks(withObject(settings)).map(({ event }) => event))
  if (events.size === 0) return settings
  let text = settings
  for (let [own] = ownHooks(text); own; [own] = ownHooks(text)) text = removeMember(text, own.entry)

  const before = parseSettings(withObject(original ?? ''))
  for (const path of [...[...events].map((event) => ['hooks', event]), ['hooks']]) {
    const container = path.reduce<Node | undefined>(valueAt, parseSettings(text))
    const isOurs = !path.reduce<Node | undefined>(valueAt, before)
    if (container && isOurs && isBlank(text, container)) text = removeMember(text, container)
  }
  let bare = text
  for (const key of Object.keys(required)) {
    const value = valueAt(parseSettings(bare), key)
    if (value) bare = removeMember(bare, value)
  }
  return original === undefined && bare.trim() === '{}' ? undefined : text
}

function ownHooks(text: string): OwnHook[] {
  const hooks = valueAt(parseSettings(text), 'hooks')
  return (hooks?.type === 'object' ? (hooks.children ?? []) : []).flatMap(({ children: [key, list] = [] }) =>
    itemsOf(list).flatMap((group) => {
      const handlers = valueAt(group, 'hooks') ? itemsOf(valueAt(group, 'hooks')) : [group]
      return handlers.flatMap((handler) => {
        const command = valueAt(handler, 'command')
        const entry = handlers.length === 1 ? group : handler
        return command && isOwnCommand(command.value) ? [{ event: String(key?.value), command, handler, entry }] : []
      })
    }),
  )
}

function itemsOf(list: Node | undefined): Node[] {
  return list?.type === 'array' ? (list.children ?? []) : []
}

/** A file that is empty, or holds only comments, gets an object. */
function withObject(text: string): string {
  if (text.trim() === '') return '{}\n'
  return stripComments(text).trim() === '' ? `${text}${text.endsWith('\n') ? '' : '\n'}{}\n` : text
}

/** A file that is Hardwon's alone: a bundled module of hosts/, with the hook's command filled in. */
function pluginEditor(host: string, module: string): SettingsEditor {
  const isOurs = (text: string): boolean => text.startsWith(HEADER)
  const pluginFor = (command: string): string => {
    const source = readFileSync(new URL(`../${module}`, import.meta.url), 'utf8')
    return `${HEADER}\n${source.replace(COMMAND_LINE, () => `const COMMAND = ${JSON.stringify(command)};`)}`
  }
  return {
    add(text, { store, scope }, platform) {
      const commands = hookCommands({ host, store, scope }, platform)
      if (text !== undefined && !isOurs(text)) throw new InputError('it is a plugin that Hardwon did not write')
      const isCurrent = commands.map(pluginFor).includes(text?.replaceAll('\r\n', '\n') ?? '')
      return text !== undefined && isCurrent ? text : pluginFor(commands[0])
    },
    remove: (text) => (isOurs(text) ? undefined : text),
    inspect(text) {
      if (!isOurs(text)) return { events: [], missing: ['plugin'], commands: [] }
      const command = String(parseJson(COMMAND_LINE.exec(text)?.[1] ?? ''))
      const isOutdated = text.replaceAll('\r\n', '\n') !== pluginFor(command)
      return { events: ['plugin'], missing: [], commands: [command], isOutdated }
    },
  }
}
