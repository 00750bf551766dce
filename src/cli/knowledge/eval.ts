import { join } from 'node:path'
import { type Command, InvalidArgumentError } from 'commander'
import type { Evaluation } from '../../evaluation/extraction/evaluate.js'
import type { Sampled } from '../../evaluation/extraction/sample.js'
import type { Mistake, Thresholds } from '../../evaluation/extraction/score.js'
import { print } from '../context.js'
import { chosenModel, type ModeFlags, positiveInteger, withModeOptions } from '../options.js'
import { fields, sections, table } from '../output/layout.js'
import { withStatusLine } from '../output/progress.js'
import { count, dim, green, plain, red } from '../output/style.js'

interface EvalFlags extends ModeFlags {
  snapshot?: string
  labels?: string
  class?: string
  minPrecision?: number
  minRecall?: number
  limit: number
}

type SampleFlags = { out: string; size?: number; seed?: string }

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
  const { LABELS_FILE, SNAPSHOT_FILE } = await import('../../evaluation/extraction/files.js')
  const { snapshot = join(folder, SNAPSHOT_FILE), labels = join(folder, LABELS_FILE), minPrecision, minRecall } = flags
  const extractor = await chosenModel(flags)
  const options = { snapshot, labels, minPrecision, minRecall, classes: flags.class?.split(','), extractor }
  const evaluated = await withStatusLine((show) =>
    evaluate({ ...options, onProgress: (done, total) => show(`${done} of ${total} turns`) }),
  )
  await print(command, evaluated, () => renderEvaluation(evaluated, flags), evaluated.passed)
}

async function runSample(paths: string[], flags: SampleFlags, command: Command): Promise<void> {
  const { sample } = await import('../../evaluation/extraction/sample.js')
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

function renderEvaluation(evaluation: Evaluation, options: Thresholds & { limit: number }): string {
  const { labelled, unlabelled, truePositives, falsePositives, falseNegatives, dropped, errors, byClass } = evaluation
  const rate = (value: number | null, of: string): string => (value === null ? 'none to measure' : `${value}% ${of}`)
  return sections(
    fields([
      ['extractor', plain(evaluation.extractor)],
      ['labelled', count(labelled, 'turn') + (unlabelled > 0 ? ` (${unlabelled} more not labelled yet)` : '')],
      ['exact matches', count(evaluation.exactMatches, 'turn')],
      ['yield', rate(evaluation.yield, 'of turns gave a candidate')],
      ['recall', rate(evaluation.recall, `of ${count(truePositives + falseNegatives, 'label')}`)],
      ['precision', rate(evaluation.precision, `of ${count(truePositives + falsePositives, 'candidate')}`)],
      ['false positives', String(falsePositives)],
      ['false negatives', String(falseNegatives)],
      [
        'dropped',
        dropped.unquoted + dropped.malformed > 0 && `${dropped.unquoted} misquoted, ${dropped.malformed} malformed`,
      ],
      [
        'errors',
        errors[0] && `${count(errors.length, 'turn')} unread, first ${plain(`${errors[0].id}: ${errors[0].message}`)}`,
      ],
    ]),
    byClass.length > 0 &&
      table(byClass, [
        { title: 'CLASS', cell: (row) => row.class },
        { title: 'LABELS', cell: ({ expected }) => expected },
        { title: 'FOUND', cell: ({ found }) => found },
        { title: 'MISSED', cell: ({ missed }) => missed },
        { title: 'SPURIOUS', cell: ({ spurious }) => spurious },
      ]),
    mistakes('MISSED', evaluation.missed, options.limit),
    mistakes('SPURIOUS', evaluation.spurious, options.limit),
    verdict(evaluation, options),
  )
}

function mistakes(title: string, all: Mistake[], limit: number): string | false {
  const shown = table(all.slice(0, limit), [
    { title: 'TURN', cell: ({ id }) => id, paint: dim },
    { title: 'CLASS', cell: (row) => row.class },
    { title, cell: ({ text }) => text, shrinks: true },
  ])
  return (
    all.length > 0 && shown + (all.length > limit ? dim(`\nAnd ${all.length - limit} more; --limit shows them.`) : '')
  )
}

function verdict({ passed, errors }: Evaluation, { minPrecision, minRecall }: Thresholds): string {
  if (passed) return green('Passed.')
  if (errors.length > 0) return red('Failed: some turns were not read.')
  const bars = [
    minPrecision !== undefined && `precision ${minPrecision}%`,
    minRecall !== undefined && `recall ${minRecall}%`,
  ]
  const wanted = bars.filter(Boolean).join(' and ')
  return red(
    wanted
      ? `Failed: it needs ${wanted}.`
      : 'Failed: any mistake fails, unless --min-precision or --min-recall is given.',
  )
}

function renderSampled({ snapshot, labels, turns, drawn, seed, strata, skipped }: Sampled): string {
  return sections(
    `Froze ${count(turns, 'distinct turn')} of yours in ${plain(snapshot)}, and drew ${drawn} with the seed ${plain(seed)}.`,
    table(strata, [
      { title: 'CHARACTERS', cell: ({ shortest, longest }) => `${shortest} to ${longest}` },
      { title: 'TURNS', cell: (row) => row.turns },
      { title: 'DRAWN', cell: (row) => row.drawn },
    ]),
    skipped > 0 && `Skipped ${count(skipped, 'line')} that could not be read.`,
    `In ${plain(labels)}, replace each null with [] or a list such as\n` +
      '  [{"class": "lesson", "quote": "the reason, as it was said"}]\nand then run `hardwon eval` on that folder.',
  )
}
