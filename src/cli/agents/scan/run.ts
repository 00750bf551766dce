// What `scan` does. It learns into a store that ends with the process.

import type { Command } from 'commander'
import { type Scan, type ScanOptions, scan } from '../../../evaluation/scan/scan.js'
import { findInstructions } from '../../../integrations/instructions/find.js'
import { readInstructions } from '../../../integrations/instructions/read.js'
import { knownLogFolders } from '../../../integrations/transcripts/find.js'
import type { Memory } from '../../../memory/memory.js'
import { globalsOf, print, warn, withMemory } from '../../context.js'
import { joinLines } from '../../output/layout.js'
import { progressBar, withStatusLine } from '../../output/progress.js'
import { count, dim } from '../../output/style.js'
import { idsOf, renderInitStep } from './offer.js'
import { isPartial, layOutScreen, paragraph } from './screen.js'

export async function runScan(named: string[], { full }: { full?: boolean }, command: Command): Promise<void> {
  const { store, scope } = globalsOf(command)
  if (store !== undefined) warn('A scan opens no store, so --store has no effect.')
  const paths = named.length > 0 ? named : (await knownLogFolders()).map(({ folder }) => folder)
  const found = await findInstructions([], { isStoreShared: false })
  const work = async (memory: Memory): Promise<Scan> => {
    const { skipped = [] } = (await readInstructions(memory, found).catch(warn)) ?? {}
    for (const { reason, onRequest } of skipped) if (!onRequest) warn(reason)
    return scanWithProgress(memory, paths, { full, files: found.files })
  }
  const result = await withMemory(command, work, { store: ':memory:' })
  const { text, offered } = layOutScreen(result, (marked) =>
    joinLines(
      renderInitStep(marked, { paths: named, full }, { scope }),
      dim(paragraph(renderLastLine(result, named.length > 0))),
    ),
  )
  await print(command, { ...result, offered: idsOf(offered) }, () => text)
}

export function scanWithProgress(
  memory: Memory,
  paths: readonly string[],
  { full, ...options }: { full?: boolean } & Pick<ScanOptions, 'files' | 'learnsOthers'>,
): Promise<Scan> {
  return withStatusLine((show) => {
    show('Looking for the newest logs')
    return scan(memory, paths, {
      ...options,
      cwd: process.cwd(),
      budgetMs: full ? Infinity : undefined,
      onProgress: ({ share, calls }) => show(`${progressBar(share)} the newest logs first, ${count(calls, 'call')}`),
    })
  })
}

function renderLastLine({ project, extent, learned }: Scan, hasPaths: boolean): string {
  const { skipped, skippedFiles } = learned
  const unread = [skippedFiles.length > 0 && count(skippedFiles.length, 'file'), skipped > 0 && count(skipped, 'line')]
  return [
    'Nothing was installed or stored.',
    extent.logs === 0 && '`hardwon scan PATH` reads logs that are elsewhere.',
    isPartial(extent) && '--full reads every log.',
    hasPaths && (project === undefined || extent.others > 0) && "--scope NAME counts all logs as this project's.",
    unread.some(Boolean) && `Skipped ${unread.filter(Boolean).join(' and ')}, which --json lists.`,
  ]
    .filter(Boolean)
    .join(' ')
}
