import type { Command } from 'commander'
import type { Run, RunStep, StepResult } from '../../learners/knowledge/runs.js'
import type { Memory } from '../../memory/memory.js'
import { memoryAction } from '../context.js'
import { positiveInteger } from '../options.js'
import { sections } from '../output/layout.js'
import { bold, dim, plain, yellow } from '../output/style.js'

export function registerProcedure(program: Command): void {
  const procedure = program.command('procedure').description('follow a procedure step by step')

  procedure
    .command('start')
    .description('begin a run')
    .argument('<procedure...>', 'its id, or words to find it by')
    .action(memoryAction(startRun, renderRun))

  procedure
    .command('step')
    .description('mark a step as done; exits with 1 if that would skip another')
    .argument('<run>', "the run's id")
    .argument('<number>', "the step's number, from 1", positiveInteger)
    .option('--force', 'skip ahead all the same')
    .action(
      memoryAction(
        (memory, run: string, step: number, options: { force?: boolean }) => memory.runs.step(run, step, options),
        renderStep,
        ({ accepted }) => accepted,
      ),
    )

  procedure
    .command('show')
    .description('show how far a run has got')
    .argument('<run>', "the run's id")
    .action(memoryAction((memory, run: string) => memory.runs.get(run), renderRun))
}

async function startRun(memory: Memory, words: string[]): Promise<Run> {
  const wanted = words.join(' ')
  const found = await memory.recall(wanted, { embeddings: false })
  return memory.runs.start(found.find(({ kind }) => kind === 'procedure')?.id ?? wanted)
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
