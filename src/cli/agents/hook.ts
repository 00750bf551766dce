import type { Command } from 'commander'
import { InputError } from '../../events/errors.js'
import { HOST_NAMES } from '../options.js'

/**
 * Declares `hook` for the help, and for a person who names no host. A real hook never gets here: bin.ts hands it to
 * integrations/hosts/hook/launch.ts before any command is loaded.
 */
export function registerHook(program: Command): void {
  program
    .command('hook')
    .description("answer one event of a host's hook protocol; init sets this up")
    .argument('<host>', HOST_NAMES)
    .action(() => {
      throw new InputError('A hook is started as: hardwon hook HOST')
    })
}
