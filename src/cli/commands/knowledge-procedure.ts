import type { Command } from 'commander'
import { positiveInteger, print, withMemory } from '../context.js'
import { EXIT } from '../exit.js'

export function registerProcedure(program: Command): void {
  const procedure = program.command('procedure').description('follow a procedure step by step')

  procedure
    .command('start')
    .description('begin a run')
    .argument('<procedure...>', 'its id, or words to find it by')
    .action(async (words: string[], _flags: object, command: Command) => {
      const { renderRun } = await import('../views/knowledge-runs.js')
      const wanted = words.join(' ')
      const run = await withMemory(command, async (memory) => {
        const found = await memory.recall(wanted, { embeddings: false })
        return memory.runs.start(found.find(({ kind }) => kind === 'procedure')?.id ?? wanted)
      })
      await print(command, run, renderRun)
    })

  procedure
    .command('step')
    .description('mark a step as done; exits with 1 if that would skip another')
    .argument('<run>')
    .argument('<number>', 'from 1', positiveInteger)
    .option('--force', 'skip ahead all the same')
    .action(async (run: string, step: number, options: { force?: boolean }, command: Command) => {
      const { renderStep } = await import('../views/knowledge-runs.js')
      const result = await withMemory(command, (memory) => memory.runs.step(run, step, options))
      await print(command, result, renderStep)
      if (!result.accepted) process.exitCode = EXIT.failed
    })

  procedure
    .command('show')
    .description('show how far a run has got')
    .argument('<run>')
    .action(async (run: string, _flags: object, command: Command) => {
      const { renderRun } = await import('../views/knowledge-runs.js')
      await print(command, await withMemory(command, (memory) => memory.runs.get(run)), renderRun)
    })
}
