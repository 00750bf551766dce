import { basename } from 'node:path'
import type { Command } from 'commander'
import type { Replayed } from '../../evaluation/replay.js'
import type { Feature } from '../../learners/failures/features.js'
import { globalsOf, print } from '../context.js'
import { positiveInteger } from '../options.js'
import { fields, sections, table } from '../output/layout.js'
import { withProgress } from '../output/progress.js'
import { count, dim, green, red } from '../output/style.js'
import { renderSkippedLines } from './learn.js'

interface ReplayFlags {
  withhold?: boolean
  without?: string
  limit: number
}

const SHOWN_HOLDS = 20

export function registerReplay(program: Command): void {
  program
    .command('replay')
    .description('show what would have been held in a history, and how often rightly')
    .argument('<paths...>', 'files, folders, or - for standard input')
    .option('--withhold', 'do not record held calls, as when an agent obeys')
    .option('--without <features>', 'switch matching features off, separated by commas')
    .option('--limit <n>', 'how many holds to list', positiveInteger, SHOWN_HOLDS)
    .action(runReplay)
}

async function runReplay(paths: string[], { withhold, without, limit }: ReplayFlags, command: Command): Promise<void> {
  const { replay } = await import('../../evaluation/replay.js')
  const options = { withhold, without: without?.split(',') as Feature[] | undefined, scope: globalsOf(command).scope }
  const replayed = await withProgress((onProgress) => replay(paths, { ...options, onProgress }))
  await print(command, replayed, () => renderReplayed(replayed, limit))
}

function renderReplayed(replayed: Replayed, limit: number): string {
  const { calls, failures, right, wrong, precision, recall, wrongPer1000, fixes } = replayed
  const holds = replayed.holds.slice(-limit)
  return sections(
    `Of ${count(calls, 'call')} with an outcome, ${failures.toLocaleString('en')} failed. Hardwon would have held ${right + wrong}.`,
    right + wrong > 0 &&
      fields([
        ['right', `${right} (${precision}% of holds, ${recall ?? 0}% of failures)`],
        ['wrong', `${wrong} (${wrongPer1000} per 1,000 calls)`],
        [
          'fixes',
          fixes.offered > 0 &&
            `${fixes.offered} offered; the agent went on to reach ${fixes.confirmed} of them by itself`,
        ],
      ]),
    holds.length > 0 &&
      table(holds, [
        {
          title: 'HOLD',
          cell: (hold) => (hold.right ? 'right' : 'wrong'),
          paint: (text, hold) => (hold.right ? green : red)(text),
        },
        { title: 'CALL', cell: ({ call }) => call, shrinks: true },
        {
          title: 'WHERE',
          cell: ({ file, line }) => [basename(file), line].filter(Boolean).join(':'),
          paint: dim,
          shrinks: true,
        },
      ]),
    holds.length < right + wrong && dim(`These are the last ${holds.length}; --limit shows more.`),
    renderSkippedLines(replayed),
  )
}
