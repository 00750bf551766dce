import type { Command } from 'commander'
import { print, withMemory } from '../context.js'
import { positiveInteger } from '../options.js'
import { sections } from '../output/layout.js'
import { dim, plain } from '../output/style.js'
import { type BindingFlags, bindOption, editOf } from './bindings.js'
import { renderCard, renderItems } from './cards.js'
import { rulesFileNotes } from './filed.js'

export function registerRemember(program: Command): void {
  program
    .command('remember')
    .description('store a lesson, a procedure or a fact, active at once')
    .argument('<text...>', 'the words to keep')
    .addOption(bindOption())
    .option('--strict', 'never let a repeat of a held call through')
    .action(async (words: string[], flags: BindingFlags, command: Command) => {
      const input = { ...editOf(flags), text: words.join(' ') }
      const item = await withMemory(command, (memory) => memory.remember(input))
      await print(command, item, async () => sections(renderCard(item), ...(await rulesFileNotes([item]))))
    })

  program
    .command('recall')
    .description('search active lessons, procedures and facts, and the remedies for an error')
    .argument('<query...>', 'the words to look for')
    .option('--limit <n>', 'at most this many (default: 10)', positiveInteger)
    .option('--no-embeddings', 'search the full text alone')
    .action(async (words: string[], options: { limit?: number; embeddings: boolean }, command: Command) => {
      const items = await withMemory(command, (memory) => memory.recall(words.join(' '), options))
      const render = (item: (typeof items)[number]): string =>
        item.kind === 'remedy' ? `remedy  ${dim(item.id)}\n  ${plain(item.text)}` : renderItems([item])
      await print(command, items, () => sections(...items.map(render)) || 'Nothing that is active matches.')
    })
}
