import { type Command, InvalidArgumentError, Option } from 'commander'
import { InputError } from '../events/errors.js'
import { HOSTS } from '../integrations/hosts/index.js'
import type { ModelExtractor } from '../learners/knowledge/model/extractor.js'

/** The options that choose an extractor. */
export interface ModeFlags {
  mode: 'rule' | 'llm'
  maxCalls?: number
}

export const ALL_SCOPES = ['--all', "every scope, not only this repository's"] as const
export const DRY_RUN = ['--dry-run', 'show what would change, and change nothing'] as const

export const HOST_NAMES = HOSTS.map(({ name }) => name)
  .join(', ')
  .replace(/, (?=[^,]*$)/, ' or ')

/** Parses an option that is a whole number above zero. */
export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.')
  return Number(text)
}

/** Parses an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value]
}

/** Parses an option that is a list, and may be repeated. */
export function commaSeparated(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((name) => name.trim())]
}

/** Parses a port's number. */
export function portNumber(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('It must be from 0 to 65535.')
  return Number(text)
}

/** Adds the options of `ModeFlags`. */
export function withModeOptions(command: Command, description: string): Command {
  return command
    .addOption(new Option('--mode <mode>', description).choices(['rule', 'llm']).default('rule'))
    .option('--max-calls <n>', 'with --mode llm, the most requests to send (default: 100)', positiveInteger)
}

/** The model that the flags ask for, if any. Its failures are left to the command's report. */
export async function chosenModel(flags: ModeFlags): Promise<ModelExtractor | undefined> {
  if (!usesModel(flags)) return undefined
  const { modelExtractor } = await import('../learners/knowledge/model/extractor.js')
  return modelExtractor({ maxCalls: flags.maxCalls, onError: () => {} })
}

export function usesModel({ mode, maxCalls }: ModeFlags): boolean {
  if (mode === 'rule' && maxCalls) throw new InputError('--max-calls needs --mode llm.')
  return mode === 'llm'
}
