import { type Command, Option } from 'commander'
import type { KnowledgeQuery } from '../../learners/knowledge/queries.js'
import { positiveInteger, print, withMemory } from '../context.js'
import { count, plain, plainLines } from '../output/style.js'

export function registerKnowledgeGroup(program: Command): void {
  const knowledge = program
    .command('knowledge')
    .description('list lessons, procedures and facts; read or write instruction files')

  knowledge
    .command('list', { isDefault: true })
    .description('list what is kept')
    .addOption(
      new Option('--status <status>').choices(['active', 'candidate', 'superseded', 'rejected']).default('active'),
    )
    .addOption(new Option('--kind <kind>').choices(['lesson', 'procedure', 'fact']))
    .option('--all', "every scope, not only this repository's")
    .option('--limit <n>', 'at most this many', positiveInteger)
    .action(async (query: KnowledgeQuery, command: Command) => {
      const { itemsInView } = await import('../review/queue.js')
      const { renderKnowledgeTable } = await import('../views/knowledge.js')
      const items = await withMemory(command, (memory) => itemsInView(memory, query))
      await print(command, items, () =>
        items.length > 0 ? renderKnowledgeTable(items) : `No item is ${query.status}.`,
      )
    })

  knowledge
    .command('read')
    .description('propose what instruction files teach')
    .argument('[files...]', "default: the repository's AGENTS.md, CLAUDE.md and GEMINI.md")
    .action(async (named: string[], _flags: object, command: Command) => {
      const { readInstructions } = await import('../review/files.js')
      const files = await readInstructions(named)
      const candidates = await withMemory(command, async (memory) => {
        const found = []
        for (const each of files) found.push(...(await memory.ingestInstructions(each)).candidates)
        return found
      })
      const next = candidates.length > 0 ? ' Go through them with `hardwon review`.' : ''
      const summary = `Read ${count(files.length, 'file')} and found ${count(candidates.length, 'new candidate')}.${next}`
      await print(command, { files: files.map(({ file }) => file), candidates }, () => summary)
    })

  knowledge
    .command('export')
    .description('write active items as a block for AGENTS.md, or a procedure as a SKILL.md')
    .argument('[path]', "the file to put the block in, or the skills' folder (default: print it)")
    .option('--skill <id>', 'this procedure, as a skill')
    .action(async (path: string | undefined, { skill }: { skill?: string }, command: Command) => {
      const { exportAgents, exportSkill } = await import('../review/files.js')
      const exported = await withMemory(command, (memory) =>
        skill ? exportSkill(memory, skill, path) : exportAgents(memory, path),
      )
      await print(command, exported, ({ file, text }) => (file ? `Wrote ${plain(file)}.` : plainLines(text).join('\n')))
    })

  knowledge
    .command('embed')
    .description('fetch the embedding model and embed every item, which makes recall hybrid')
    .action(async (_flags: object, command: Command) => {
      const done = await withMemory(command, (memory) => memory.embed())
      await print(command, done, ({ model, embedded }) => `Embedded ${count(embedded, 'new item')} with ${model}.`)
    })
}
