import { InputError } from '../../events/errors.js'

const INSTRUCTION_FILE = /\.(?:md|mdc|markdown|cursorrules|clinerules|windsurfrules)$/i

/** Adds the command that reads instruction files to a refusal of one as a log. */
export function withInstructionsHint(error: unknown, paths: readonly string[]): unknown {
  if (!(error instanceof InputError)) return error
  const file = paths.find((path) => INSTRUCTION_FILE.test(path) && error.message.includes(path.replace(/^\.\//, '')))
  return file ? new InputError(`${error.message} To read it as instructions: hardwon knowledge read ${file}`) : error
}
