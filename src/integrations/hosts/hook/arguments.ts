import type { HookMode } from '../host.js'

/** A `hardwon hook` command line. */
export interface HookArguments {
  host: string
  store?: string
  scope?: string
  mode?: HookMode
  /** The hook is a plugin's, and not one that `init` installed. */
  isPlugin?: boolean
}

const MODES: HookMode[] = ['check', 'background', 'rejected']

/** Reads `hook HOST`, with the global options anywhere. Undefined for another command, or for a person's `--help`. */
export function hookArguments(words: readonly string[]): HookArguments | undefined {
  const options: Record<string, string | undefined> = {}
  const names: string[] = []
  for (let at = 0; at < words.length; at++) {
    const word = words[at] as string
    if (word === '--help' || word === '-h') return undefined
    if (word === '--store' || word === '--scope') options[word] = words[++at]
    else if (word.startsWith('--store=') || word.startsWith('--scope=')) options[word.slice(0, 7)] = word.slice(8)
    // An unknown option is passed over: exit code 2, for bad usage, would deny the agent's call.
    else if (word.startsWith('-')) options[word] = ''
    else names.push(word)
  }
  const [command, host = ''] = names
  if (command !== 'hook') return undefined
  const mode = MODES.find((each) => `--${each}` in options)
  return { host, store: options['--store'], scope: options['--scope'], mode, isPlugin: '--plugin' in options }
}
