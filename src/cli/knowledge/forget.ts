import type { Command } from 'commander'
import { InputError } from '../../events/errors.js'
import { isInteractive, print, withMemory } from '../context.js'
import { joinLines } from '../output/layout.js'
import { count, plain } from '../output/style.js'
import { rulesFileNotes } from './filed.js'

interface ForgetFlags {
  session?: string
  source?: string
  wholeScope?: string
  yes?: boolean
}

export function registerForget(program: Command): void {
  program
    .command('forget')
    .description('erase something and its source from every byte of the store, for good')
    .argument('[id]', 'of a call, a rule, a reflex or a piece of knowledge')
    .option('--session <id>', 'erase a whole session instead')
    .option('--source <name>', "with --session: only this source's")
    .option('--whole-scope <name>', 'erase a whole scope instead')
    .option('-y, --yes', 'erase a session or a scope without asking')
    .action(runForget)
}

async function runForget(id: string | undefined, flags: ForgetFlags, command: Command): Promise<void> {
  const { session, source, wholeScope } = flags
  if ([id, session, wholeScope].filter((given) => given !== undefined).length !== 1)
    throw new InputError('Name one thing to forget: an id, --session ID or --whole-scope NAME.')
  if (source !== undefined && session === undefined) throw new InputError('--source goes only with --session.')
  const whole = session ? [`the session ${session}`] : wholeScope ? [`the scope ${wholeScope}`] : []
  if (whole[0] && !flags.yes && isInteractive(command)) {
    const { confirm } = await import('@clack/prompts')
    const message = `Erase ${plain(whole[0])}, with everything in it? This cannot be undone.`
    if ((await confirm({ message, initialValue: false })) !== true)
      return print(command, {}, () => 'Nothing was erased.')
  }
  const forgotten = await withMemory(command, (memory) => {
    if (session !== undefined) return memory.forgetSession(session, { source })
    return wholeScope === undefined ? memory.forget(id as string) : memory.forgetScope(wholeScope)
  })
  await print(command, forgotten, async ({ ids, events }) =>
    joinLines(
      `Forgot ${plain([...whole, ...ids].join(', '))}, and erased it from ${count(events, 'event')}.`,
      ...(await rulesFileNotes(ids.map((id) => ({ id })))),
    ),
  )
}
