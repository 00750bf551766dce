import { type Command, InvalidArgumentError } from 'commander'
import type { TrustPolicy } from '../../events/control-events.js'
import { InputError } from '../../events/errors.js'
import type { SourceDetail, SourceView } from '../../ledger/trust/sources.js'
import { isPinned } from '../../ledger/trust/vector.js'
import { memoryAction, print, withMemory } from '../context.js'
import { fields, sections, table } from '../output/layout.js'
import { bold, count, dim, green, plain, red, time, yellow } from '../output/style.js'

const STANDING_PAINT = { pinned: green, trusted: green, unknown: dim, mixed: yellow, distrusted: red }

export function registerTrust(program: Command): void {
  const trust = program.command('trust').description('see and change how far each source is trusted')
  trust
    .command('list', { isDefault: true })
    .description('list every source, with its trust')
    .action(memoryAction((memory) => memory.trust.list(), renderSources))

  for (const [name, description] of [
    ['show', "show a source's trust, and the evidence for it"],
    ['good', 'report good evidence about a source'],
    ['bad', 'report bad evidence; below the gate, what it taught is withdrawn'],
  ] as const) {
    trust
      .command(name)
      .description(description)
      .argument('<source>', "the source's name")
      .action(async (source: string, _flags: object, command: Command) => {
        if (name !== 'show' && isPinned(source))
          throw new InputError(
            `The source ${source} is always trusted. \`forget\` and \`rollback\` undo what it taught.`,
          )
        const detail = await withMemory(command, async (memory) => {
          if (name !== 'show') await memory.trust.report(source, name)
          return memory.trust.show(source)
        })
        await print(command, detail, renderSource)
      })
  }

  trust
    .command('admit')
    .description('learn from what a source has said so far, without trusting what it says next')
    .argument('<source>', "the source's name")
    .action(async (source: string, _flags: object, command: Command) => {
      const result = await withMemory(command, (memory) => memory.trust.admit(source))
      await print(command, result, ({ admitted }) => `Admitted ${count(admitted, 'event')} of ${plain(source)}.`)
    })

  trust
    .command('policy')
    .description('show or change how evidence moves trust')
    .option('--alpha <step>', 'how far good evidence moves it', number)
    .option('--beta <step>', 'how far bad evidence moves it', number)
    .option('--threshold <score>', 'the score that admits a source', number)
    .action(
      memoryAction(
        (memory, changes: Partial<TrustPolicy>) => memory.trust.policy(changes),
        ({ alpha, beta, threshold }) => `alpha ${alpha}, beta ${beta}, threshold ${threshold}`,
      ),
    )
}

function number(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError('It must be a number such as 0.2.')
  return Number(text)
}

function renderSources(sources: SourceView[]): string {
  if (sources.length === 0) return 'No source has reported anything yet.'
  return table(sources, [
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

function renderSource(detail: SourceDetail): string {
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

function share(value: number): string {
  return value.toFixed(2)
}
