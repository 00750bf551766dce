import type { Checkpoint, LearnedSummary, RollbackResult } from '../../ledger/rebuild/checkpoints.js'
import type { SourceDetail, SourceView } from '../../ledger/trust/sources.js'
import { fields, sections, table } from '../output/layout.js'
import { bold, count, dim, green, plain, red, time, yellow } from '../output/style.js'

const STANDING_PAINT = { pinned: green, trusted: green, unknown: dim, mixed: yellow, distrusted: red }
const SHOWN_CHANGES = 40

export function renderSources(sources: SourceView[]): string {
  if (sources.length === 0) return 'No source has reported anything yet.'
  return table<SourceView>(sources, [
    { title: 'SOURCE', cell: ({ source }) => source, shrinks: true },
    {
      title: 'STANDING',
      cell: ({ standing }) => standing,
      paint: (text, { standing }) => STANDING_PAINT[standing](text),
    },
    { title: 'SCORE', cell: ({ score }) => share(score).padStart(5, '+') },
    { title: 'POSITIVE', cell: ({ positive }) => share(positive) },
    { title: 'NEGATIVE', cell: ({ negative }) => share(negative) },
    { title: 'UNCERTAIN', cell: ({ uncertainty }) => share(uncertainty) },
    { title: 'ADMITTED', cell: ({ admitted }) => admitted },
    { title: 'REJECTED', cell: ({ untrusted, frozen }) => untrusted + frozen },
  ])
}

export function renderSource(detail: SourceDetail): string {
  const { source, standing, score, positive, negative, uncertainty, admitted, untrusted, frozen, evidence } = detail
  return sections(
    fields([
      ['source', bold(plain(source))],
      ['standing', STANDING_PAINT[standing](standing)],
      [
        'score',
        `${share(score)} (positive ${share(positive)}, negative ${share(negative)}, uncertain ${share(uncertainty)})`,
      ],
      ['events', `${admitted} admitted, ${untrusted} below the gate, ${frozen} during a freeze`],
    ]),
    evidence.length > 0 &&
      table(evidence, [
        { title: 'TIME', cell: ({ at }) => time(at) },
        { title: 'EVIDENCE', cell: ({ good }) => (good ? 'good' : 'bad') },
        { title: 'FROM', cell: ({ by }) => by, shrinks: true },
        { title: 'ABOUT', cell: ({ claim }) => claim ?? "the owner's report", shrinks: true },
      ]),
  )
}

export function renderCheckpoints(checkpoints: Checkpoint[]): string {
  if (checkpoints.length === 0) return 'No checkpoints. `hardwon checkpoint NAME` makes one.'
  return table(checkpoints, [
    { title: 'NAME', cell: ({ name }) => name, shrinks: true },
    { title: 'ID', cell: ({ id }) => id, paint: dim },
    { title: 'TIME', cell: ({ at }) => time(at) },
    { title: 'EVENTS SINCE', cell: ({ eventsSince }) => eventsSince },
  ])
}

export function renderRollback({ checkpoint, applied, removed, restored }: RollbackResult, undo: boolean): string {
  const action = `${undo ? 'Undoing the rollback' : 'Rolling back'} to ${plain(checkpoint)}`
  const changes = [
    ...removed.map((item) => ({ ...item, change: 'remove' })),
    ...restored.map((item) => ({ ...item, change: 'restore' })),
  ]
  return sections(
    `${action} ${applied ? 'removed' : 'would remove'} ${count(removed.length, 'item')} and ${applied ? 'restored' : 'restore'} ${restored.length}.`,
    changes.length > 0 &&
      table<LearnedSummary & { change: string }>(changes.slice(0, SHOWN_CHANGES), [
        {
          title: 'CHANGE',
          cell: ({ change }) => change,
          paint: (text, { change }) => (change === 'remove' ? red : green)(text),
        },
        { title: 'KIND', cell: ({ kind }) => kind },
        { title: 'ID', cell: ({ id }) => id, paint: dim },
        { title: 'WHAT', cell: ({ text }) => text, shrinks: true },
      ]),
    changes.length > SHOWN_CHANGES && dim(`--json lists all ${changes.length}.`),
    applied && !undo && dim('`hardwon rollback --undo` brings them back.'),
  )
}

function share(value: number): string {
  return value.toFixed(2)
}
