import type { Evaluation } from '../../evaluation/extraction/evaluate.js'
import type { ClassScore, Mistake, Thresholds } from '../../evaluation/extraction/score.js'
import { fields, sections, table } from '../output/layout.js'
import { count, dim, green, plain, red } from '../output/style.js'

export function renderEvaluation(evaluation: Evaluation, options: Thresholds & { limit: number }): string {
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
      table<ClassScore>(byClass, [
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
  const shown = table<Mistake>(all.slice(0, limit), [
    { title: 'TURN', cell: ({ id }) => id, paint: dim },
    { title: 'CLASS', cell: (row) => row.class },
    { title, cell: ({ text }) => text ?? '', shrinks: true },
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
