import { type Command, Option } from 'commander'
import { InputError } from '../../events/errors.js'
import type { ModelExtractor } from '../../learners/knowledge/model/extractor.js'
import { positiveInteger } from '../context.js'

/** The options that choose an extractor. */
export interface ModeFlags {
  mode: 'rule' | 'llm'
  maxCalls?: number
}

/** Adds the options of `ModeFlags`. */
export function withModeOptions(command: Command, description: string): Command {
  return command
    .addOption(new Option('--mode <mode>', description).choices(['rule', 'llm']).default('rule'))
    .option('--max-calls <n>', 'with --mode llm, the most requests to send (default: 100)', positiveInteger)
}

/** The model that the flags ask for, if any. Its failures are left to the command's report. */
export async function chosenModel({ mode, maxCalls }: ModeFlags): Promise<ModelExtractor | undefined> {
  if (mode === 'rule' && maxCalls) throw new InputError('--max-calls needs --mode llm.')
  if (mode === 'rule') return undefined
  const { modelExtractor } = await import('../../learners/knowledge/model/extractor.js')
  return modelExtractor({ maxCalls, onError: () => {} })
}
