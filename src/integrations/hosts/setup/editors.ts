import { readFileSync } from 'node:fs'
import { type Node, stripComments } from 'jsonc-parser'
import { InputError } from '../../../events/errors.js'
import { parseJson } from '../../../events/json.js'
import type { HookEntries, Host } from '../host.js'
import { isOwnCommand } from '../host-settings.js'
import { appendMember, isBlank, parseSettings, removeMember, replaceValue, valueAt } from './json-edit.js'

/** Puts Hardwon into the text of a host's file, and takes it out. Undefined text stands for no file. */
export interface SettingsEditor {
  /** Changes nothing if it is there already. `commands` are equally good, and the first is the one to write. */
  add(text: string | undefined, commands: readonly [string, ...string[]]): string
  /** `original` is the file as it was before `add`: what was empty there is kept though it is empty again. */
  remove(text: string, original: string | undefined): string | undefined
  /** The events that call Hardwon and those that should, and with which commands. */
  inspect(text: string): { events: string[]; missing: string[]; commands: string[]; isOutdated?: boolean }
}

/** One of Hardwon's hooks in a file. */
interface OwnHook {
  event: string
  command: Node
  /** What to remove with it: its group, unless the user has put other hooks there. */
  entry: Node
}

type EventEntries = HookEntries & { events: string[] }

const HEADER = '// Written by `hardwon init`, which also replaces it. `hardwon uninstall` removes it.'
const COMMAND_LINE = /^const COMMAND = (.*);/m

export function settingsEditor({ events, setup: { content } }: Host): SettingsEditor {
  return 'plugin' in content ? pluginEditor(content.plugin) : hooksEditor({ ...content, events: Object.keys(events) })
}

/** Hooks in the lists under `hooks`, in a JSON file that holds the user's other settings too. */
function hooksEditor(entries: EventEntries): SettingsEditor {
  return {
    add: (text = '', commands) => add(withObject(text), entries, commands),
    remove: (text, original) => withoutHooks(text, entries, original),
    inspect(text) {
      const own = ownHooks(withObject(text))
      const events = [...new Set(own.map(({ event }) => event))]
      return {
        events,
        missing: entries.events.filter((event) => !events.includes(event)),
        commands: [...new Set(own.map(({ command }) => String(command.value)))],
      }
    },
  }
}

function add(settings: string, { events, entry, required = {} }: EventEntries, commands: readonly string[]): string {
  const [command = ''] = commands
  let text = settings
  for (const [key, value] of Object.entries({ ...required, hooks: {} })) {
    const root = parseSettings(text)
    if (!valueAt(root, key)) text = appendMember(text, root, value, key)
  }
  // From the last, so that earlier offsets hold. A timeout or a matcher that the user has changed stays theirs.
  for (const own of ownHooks(text).reverse()) {
    if (!commands.includes(own.command.value)) text = replaceValue(text, own.command, command)
  }
  const present = ownHooks(text).map(({ event }) => event)
  for (const event of events.filter((each) => !present.includes(each))) {
    const hooks = valueAt(parseSettings(text), 'hooks')
    if (hooks?.type !== 'object') throw new InputError('its "hooks" is not an object')
    const list = valueAt(hooks, event)
    if (list && list.type !== 'array') throw new InputError(`its "hooks.${event}" is not a list`)
    text = list
      ? appendMember(text, list, entry(command, event))
      : appendMember(text, hooks, [entry(command, event)], event)
  }
  return text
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
        return command && isOwnCommand(command.value) ? [{ event: String(key?.value), command, entry }] : []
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

/** A file that is Hardwon's alone: a compiled module of hosts/, with the hook's command filled in. */
function pluginEditor(module: string): SettingsEditor {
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
      const command = String(parseJson(COMMAND_LINE.exec(text)?.[1] ?? ''))
      const isOutdated = text.replaceAll('\r\n', '\n') !== pluginFor(command)
      return { events: ['plugin'], missing: [], commands: [command], isOutdated }
    },
  }
}
