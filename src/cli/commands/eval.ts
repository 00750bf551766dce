import { join } from 'node:path'
import { type Command, InvalidArgumentError } from 'commander'
import { positiveInteger, print } from '../context.js'
import { EXIT } from '../exit.js'
import { chosenModel, type ModeFlags, withModeOptions } from './extraction.js'

interface EvalFlags extends ModeFlags {
  snapshot?: string
  labels?: string
  class?: string
  minPrecision?: number
  minRecall?: number
  limit: number
}

const EVAL_FOLDER = 'hardwon-eval'
const SHOWN_ROWS = 20

export function registerEval(program: Command): void {
  const evaluation = program
    .command('eval')
    .description('score an extractor against labelled turns')
    .argument('[folder]', 'where snapshot.jsonl and labels.jsonl are', EVAL_FOLDER)
    .option('--snapshot <file>', "the snapshot, in place of the folder's")
    .option('--labels <file>', "the labels, in place of the folder's")
    .option('--class <names>', 'score only these classes, separated by commas')
    .option('--min-precision <percent>', 'pass at this precision, rather than only with no mistake', percentage)
    .option('--min-recall <percent>', 'pass at this recall, rather than only with no mistake', percentage)
    .option('--limit <n>', 'how many mistakes of each kind to list', positiveInteger, SHOWN_ROWS)
  withModeOptions(evaluation, 'which extractor to score').action(runEval)

  evaluation
    .command('sample')
    .description('freeze a snapshot of some logs, and draw turns to label')
    .argument('<paths...>', 'logs, folders, or - for standard input')
    .option('--out <folder>', 'where to write', EVAL_FOLDER)
    .option('--size <n>', 'how many turns to draw (default: 100)', positiveInteger)
    .option('--seed <text>', 'the same seed draws the same turns (default: 1)')
    .action(runSample)
}

async function runEval(folder: string, flags: EvalFlags, command: Command): Promise<void> {
  const { evaluate } = await import('../../evaluation/extraction/evaluate.js')
  const { LABELS_FILE } = await import('../../evaluation/extraction/files.js')
  const { SNAPSHOT_FILE } = await import('../../evaluation/extraction/files.js')
  const { renderEvaluation } = await import('../views/evaluation.js')
  const { withStatusLine } = await import('../output/status-line.js')
  const { snapshot = join(folder, SNAPSHOT_FILE), labels = join(folder, LABELS_FILE), minPrecision, minRecall } = flags
  const options = {
    snapshot,
    labels,
    minPrecision,
    minRecall,
    classes: flags.class?.split(','),
    extractor: await chosenModel(flags),
  }
  const evaluated = await withStatusLine((show) =>
    evaluate({ ...options, onProgress: (done, total) => show(`${done} of ${total} turns`) }),
  )
  await print(command, evaluated, () => renderEvaluation(evaluated, flags))
  if (!evaluated.passed) process.exitCode = EXIT.failed
}

async function runSample(
  paths: string[],
  flags: { out: string; size?: number; seed?: string },
  command: Command,
): Promise<void> {
  const { sample } = await import('../../evaluation/extraction/sample.js')
  const { renderSampled } = await import('../views/evaluation-sample.js')
  await print(command, await sample(paths, { ...flags, folder: flags.out }), renderSampled)
}

/** `0.8` could be a share or a percentage, and the wrong guess would pass nearly anything. */
function percentage(text: string): number {
  const value = /^\d{1,3}(?:\.\d{1,9})?%?$/.test(text) ? Number.parseFloat(text) : Number.NaN
  if (value > 0 && value <= 1 && !text.endsWith('%'))
    throw new InvalidArgumentError(
      `It is a percentage: write ${Number((100 * value).toFixed(7))}, or ${text}% if you mean that.`,
    )
  if (!(value <= 100)) throw new InvalidArgumentError('It must be a percentage from 0 to 100.')
  return value
}
