import type { Sampled, Stratum } from '../../evaluation/extraction/sample.js'
import { sections, table } from '../output/layout.js'
import { count, plain } from '../output/style.js'

export function renderSampled({ snapshot, labels, turns, drawn, seed, strata, skipped }: Sampled): string {
  return sections(
    `Froze ${count(turns, 'distinct turn')} of yours in ${plain(snapshot)}, and drew ${drawn} with the seed ${plain(seed)}.`,
    table<Stratum>(strata, [
      { title: 'CHARACTERS', cell: ({ shortest, longest }) => `${shortest} to ${longest}` },
      { title: 'TURNS', cell: (row) => row.turns },
      { title: 'DRAWN', cell: (row) => row.drawn },
    ]),
    skipped > 0 && `Skipped ${count(skipped, 'line')} that could not be read.`,
    `In ${plain(labels)}, replace each null with [] or a list such as\n` +
      '  [{"class": "lesson", "quote": "the reason, as it was said"}]\nand then run `hardwon eval` on that folder.',
  )
}
