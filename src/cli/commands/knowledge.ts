import type { Command } from 'commander'
import { InputError } from '../../events/errors.js'
import { isInteractive, positiveInteger, print, withMemory } from '../context.js'
import { count, plain } from '../output/style.js'
import { registerKnowledgeGroup } from './knowledge-group.js'
import { registerProcedure } from './knowledge-procedure.js'
import { type BindingFlags, bindOption, editOf, registerReview } from './knowledge-review.js'

interface ForgetFlags {
  session?: string
  source?: string
  wholeScope?: string
  yes?: boolean
}

export function registerKnowledge(program: Command): void {
  registerReview(program)

  program
    .command('remember')
    .description('keep these words, active at once')
    .argument('<text...>')
    .addOption(bindOption())
    .option('--strict', 'never let a repeat of a held call through')
    .action(async (words: string[], flags: BindingFlags, command: Command) => {
      const { renderCard } = await import('../views/knowledge.js')
      const remembrance = { ...editOf(flags), text: words.join(' ') }
      await print(command, await withMemory(command, (memory) => memory.remember(remembrance)), renderCard)
    })

  program
    .command('recall')
    .description('search active lessons, procedures and facts')
    .argument('<query...>')
    .option('--limit <n>', 'at most this many (default: 10)', positiveInteger)
    .option('--no-embeddings', 'full text alone')
    .action(async (words: string[], options: { limit?: number; embeddings: boolean }, command: Command) => {
      const { renderItems } = await import('../views/knowledge.js')
      const items = await withMemory(command, (memory) => memory.recall(words.join(' '), options))
      await print(command, items, () => renderItems(items) || 'Nothing that is active matches.')
    })

  program
    .command('forget')
    .description('erase something and its source from every byte of the store, for good')
    .argument('[id]', 'of a call, a rule, a reflex or a piece of knowledge')
    .option('--session <id>', 'erase a whole session instead')
    .option('--source <name>', "with --session: only this source's")
    .option('--whole-scope <name>', 'erase a whole scope instead')
    .option('-y, --yes', 'erase a session or a scope without asking')
    .action(runForget)

  registerKnowledgeGroup(program)
  registerProcedure(program)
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
  await print(
    command,
    forgotten,
    ({ ids, events }) =>
      `Forgot ${plain([...whole, ...ids].join(', '))}, and erased it from ${count(events, 'event')}.`,
  )
}
