import type { Command } from 'commander'
import type { Run, RunStep, StepResult } from '../../learners/knowledge/runs.js'
import { EXIT, print, withMemory } from '../context.js'
import { positiveInteger } from '../options.js'
import { sections } from '../output/layout.js'
import { bold, dim, plain, yellow } from '../output/style.js'

export function registerProcedure(program: Command): void {
  const procedure = program.command('procedure').description('follow a procedure step by step')

  procedure
    .command('start')
    .description('begin a run')
    .argument('<procedure...>', 'its id, or words to find it by')
    .action(async (words: string[], _flags: object, command: Command) => {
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
    .argument('<run>', "the run's id")
    .argument('<number>', "the step's number, from 1", positiveInteger)
    .option('--force', 'skip ahead all the same')
    .action(async (run: string, step: number, options: { force?: boolean }, command: Command) => {
      const result = await withMemory(command, (memory) => memory.runs.step(run, step, options))
      await print(command, result, renderStep)
      if (!result.accepted) process.exitCode = EXIT.failed
    })

  procedure
    .command('show')
    .description('show how far a run has got')
    .argument('<run>', "the run's id")
    .action(async (run: string, _flags: object, command: Command) => {
      await print(command, await withMemory(command, (memory) => memory.runs.get(run)), renderRun)
    })
}

function renderRun({ id, name = 'procedure', steps, next }: Run): string {
  const lines = steps.map((step) => `[${step.done ? 'x' : ' '}] ${stepOf(step)}`)
  const hint = next ? `When step ${next} is done: hardwon procedure step ${id} ${next}` : 'Every step is done.'
  return [`${bold(plain(name))}  ${dim(id)}`, ...lines, hint].join('\n')
}

function renderStep(result: StepResult): string {
  if (result.accepted) return renderRun(result)
  return sections(
    ['That would skip:', ...result.skipped.map((step) => `    ${stepOf(step)}`)].join('\n'),
    'Nothing was recorded. Go back, or pass --force to skip all the same.',
  )
}

function stepOf({ number, text, critical, warnings }: RunStep): string {
  const said = warnings.map((warning) => `       ${yellow(`"${plain(warning.text)}"`)}`)
  return [`${number}. ${plain(text)}${critical ? ' (critical)' : ''}`, ...said].join('\n')
}
