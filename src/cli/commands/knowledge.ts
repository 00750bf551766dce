import type { Command } from 'commander'
import { positiveInteger, print, withMemory } from '../context.js'
import { count } from '../output/style.js'
import { registerKnowledgeGroup } from './knowledge-group.js'
import { registerProcedure } from './knowledge-procedure.js'
import { type BindingFlags, bindOption, editOf, registerReview } from './knowledge-review.js'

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
    .argument('<id>')
    .action(async (id: string, _flags: object, command: Command) => {
      const forgotten = await withMemory(command, (memory) => memory.forget(id))
      await print(
        command,
        forgotten,
        ({ ids, events }) => `Forgot ${ids.join(', ')}, and erased it from ${count(events, 'event')}.`,
      )
    })

  registerKnowledgeGroup(program)
  registerProcedure(program)
}
