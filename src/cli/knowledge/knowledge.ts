import { type Command, Option } from 'commander'
import { ITEM_STATUSES } from '../../events/knowledge-items.js'
import type { KnownItem } from '../../learners/knowledge/items.js'
import type { KnowledgeQuery } from '../../learners/knowledge/queries.js'
import type { Memory } from '../../memory/memory.js'
import { memoryAction, print, withMemory } from '../context.js'
import { ALL_SCOPES, type ModeFlags, positiveInteger, withModeOptions } from '../options.js'
import { count, plain, plainLines } from '../output/style.js'
import { renderKnowledgeTable } from './cards.js'

export function registerKnowledge(program: Command): void {
  const knowledge = program
    .command('knowledge')
    .description('list lessons, procedures and facts; read or write instruction files')

  knowledge
    .command('list', { isDefault: true })
    .description('list what is kept')
    .addOption(new Option('--status <status>', 'only items of this status').choices(ITEM_STATUSES).default('active'))
    .addOption(new Option('--kind <kind>', 'only items of this kind').choices(['lesson', 'procedure', 'fact']))
    .option(...ALL_SCOPES)
    .option('--limit <n>', 'at most this many', positiveInteger)
    .action(async (query: KnowledgeQuery, command: Command) => {
      const items = await withMemory(command, (memory) => itemsInView(memory, query))
      await print(command, items, () =>
        items.length > 0 ? renderKnowledgeTable(items) : `No item is ${query.status}.`,
      )
    })

  const read = knowledge
    .command('read')
    .description('propose what instruction files teach, and end what has gone from them')
    .argument('[files...]', 'default: all that agents load here, with your global ones')
  withModeOptions(read, 'with llm, a model also writes bindings for their rules').action(
    async (named: string[], flags: ModeFlags, command: Command) =>
      (await import('./read.js')).runRead(named, flags, command),
  )

  knowledge
    .command('export')
    .description('write active items as a block for AGENTS.md, or a procedure as a SKILL.md')
    .argument('[path]', "the file to put the block in, or the skills' folder (default: print it)")
    .option('--skill <id>', 'this procedure, as a skill')
    .action(async (path: string | undefined, { skill }: { skill?: string }, command: Command) => {
      const { exportAgents, exportSkill } = await import('./files.js')
      const exported = await withMemory(command, (memory) =>
        skill ? exportSkill(memory, skill, path) : exportAgents(memory, path),
      )
      await print(command, exported, ({ file, text }) => (file ? `Wrote ${plain(file)}.` : plainLines(text).join('\n')))
    })

  knowledge
    .command('embed')
    .description('fetch the embedding model and embed every item, which makes recall hybrid')
    .action(
      memoryAction(
        (memory) => memory.embed(),
        ({ model, embedded }) => `Embedded ${count(embedded, 'new item')} with ${model}.`,
      ),
    )
}

/** This repository's items or, where it has none at all, every scope's: `learn` may have been run from anywhere. */
export async function itemsInView(memory: Memory, query: KnowledgeQuery): Promise<KnownItem[]> {
  const all = query.all || (await memory.knowledge({ limit: 1 })).length === 0
  return memory.knowledge({ ...query, all })
}
