import type { Command } from 'commander'
import { InputError } from '../../events/errors.js'
import { globalsOf, withMemory } from '../context.js'
import { positiveInteger } from '../options.js'

interface McpFlags {
  database?: string
  write?: boolean
  timeout?: number
}

export function registerMcp(program: Command): void {
  program
    .command('mcp')
    .description('serve this memory to an MCP client, on stdin and stdout')
    .option('--database <url>', 'add tools that query this database: postgres://, mongodb:// or sqlite:PATH')
    .option('--write', 'let those queries change the database')
    .option('--timeout <ms>', 'stop a query after this long', positiveInteger)
    .action(async ({ database: url, write, timeout: timeoutMs }: McpFlags, command: Command) => {
      if (url === undefined && (write || timeoutMs)) throw new InputError('--write and --timeout need --database.')
      const { serveOnStdio } = await import('../../integrations/mcp/stdio.js')
      const database = url === undefined ? url : { url, write, timeoutMs }
      await withMemory(command, (memory) => serveOnStdio(memory, database), { servesAgent: true })
    })

  program
    .command('proxy')
    .description("run a stdio MCP server, and learn from its tools' failures")
    .usage('[options] -- <command...>')
    .argument('<command...>', 'the command that starts the server')
    .option('--name <name>', "keeps this server's rules apart from others' (default: made from the command)")
    .action(async (words: string[], { name }: { name?: string }, command: Command) => {
      const { runProxy } = await import('../../integrations/mcp/proxy/run.js')
      await runProxy(words, { ...globalsOf(command), name })
    })
}
