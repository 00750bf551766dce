import type { Host } from '../host.js'
import { hookWiring } from './hook-wiring.js'
import { pluginWiring } from './plugin-wiring.js'

/** Puts Hardwon into the text of a host's file, and takes it out. No text means no file. */
export interface Wiring {
  /** Changes nothing if it is there already. `commands` are equally good, and the first is the one to write. */
  add(text: string | undefined, commands: readonly [string, ...string[]]): string
  /** `original` is the file as it was before `add`: what was empty there is kept though it is empty again. */
  remove(text: string, original: string | undefined): string | undefined
  /** The events that call Hardwon and those that should, and with which commands. */
  inspect(text: string): { events: string[]; missing: string[]; commands: string[] }
}

export function wiringOf({ setup: { content } }: Host): Wiring {
  return 'plugin' in content ? pluginWiring(content.plugin) : hookWiring(content)
}
