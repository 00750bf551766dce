import { Command, CommanderError } from 'commander'
import { messageOf } from '../events/errors.js'
import { version } from '../memory/version.js'
import { COMMAND_GROUPS } from './commands/index.js'
import { EXIT } from './exit.js'
import { plain } from './output/style.js'

export function createProgram(): Command {
  const program = new Command('hardwon')
    .description('A memory that stops AI agents making the same mistake twice.')
    .version(version())
    .option(
      '--store <location>',
      'a file, or a postgres:// or https:// URL (default: $HARDWON_STORE, else one file in your data folder)',
    )
    .option('--scope <name>', 'where lessons hold (default: the repository around the current folder)')
    .option('--json', 'print JSON')
    .configureHelp({ showGlobalOptions: true })
    .showSuggestionAfterError()
    .exitOverride()
  for (const [heading, register] of COMMAND_GROUPS) register(program.commandsGroup(heading))
  return program
}

/** Runs one command line, and sets the exit code. */
export async function main(argv: string[]): Promise<void> {
  try {
    await createProgram().parseAsync(argv)
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.badInput
      return
    }
    process.stderr.write(`hardwon: ${plain(messageOf(error))}\n`)
    if (process.env.HARDWON_DEBUG) console.error(error)
    // By name, since this file's bundle has a copy of the class.
    process.exitCode = Object(error).name === 'InputError' ? EXIT.badInput : EXIT.failed
  }
}
