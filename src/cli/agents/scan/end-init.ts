// How `init` ends once the hooks are in place: it learns the newest history, shows the screen, and accepts what is chosen.

import type { Command } from 'commander'
import type { Scan } from '../../../evaluation/scan/scan.js'
import type { Instructions } from '../../../events/instructions/instructions.js'
import type { Memory } from '../../../memory/memory.js'
import { globalsOf, isInputError, isInteractive, warn } from '../../context.js'
import { REPORT_ROWS, renderLearned } from '../../failures/learn.js'
import { loadQueue, renderWaiting } from '../../knowledge/queue.js'
import { joinLines, sections } from '../../output/layout.js'
import { yellow } from '../../output/style.js'
import {
  accept,
  askToAccept,
  type Choice,
  type Destination,
  findNamed,
  idsOf,
  PROMPT_LINES,
  renderAccepted,
  renderAcceptStep,
} from './offer.js'
import { scanWithProgress } from './run.js'
import { isPartial, layOutScreen, paragraph, type Screen } from './screen.js'

export interface EndingFlags {
  yes?: boolean
  full?: boolean
  /** Without ids, what the screen marks. */
  accept?: true | string[]
  share?: boolean
}

/** What `init` has done so far. */
export interface SetUp {
  memory: Memory
  to: Destination
  /** The folders of the logs that may be learned. */
  folders: string[]
  files?: readonly Instructions[]
  /** Sentences about the setup, and those among them that ask for something. */
  status: string[]
  notes: string[]
  /** For `--json`. */
  result: object
}

/** The two lines that say what was accepted, and the empty one before them. */
const ACCEPTED_LINES = 3

export async function endInit(setUp: SetUp, flags: EndingFlags, command: Command): Promise<void> {
  const { memory, to } = setUp
  const { json } = globalsOf(command)
  const show = (text: string): unknown => json || process.stdout.write(`${text}\n`)
  const scan = await scanHistory(setUp, flags)
  const asks = !flags.accept && !flags.yes && isInteractive(command)
  const { text, offered } = await layOut(setUp, scan, flags.accept ? ACCEPTED_LINES : asks ? PROMPT_LINES : 0)
  show(sections(scan && renderLearned(scan.learned), text))

  let choice: Choice | undefined
  if (flags.accept) {
    const hasUnread = !scan || isPartial(scan.extent)
    const items = flags.accept === true ? offered : await findNamed(memory, flags.accept, hasUnread)
    choice = { items, shares: flags.share === true }
  } else if (asks && offered.length > 0) {
    choice = await askToAccept(offered)
    if (!choice) show(renderAcceptStep(offered, to))
  }
  const accepted = choice && (await accept(memory, choice))
  if (accepted) show(`\n${renderAccepted(accepted)}`)
  if (!json) return
  const { learned, ...found } = scan ?? {}
  const report = learned && (await memory.report({ scopes: learned.scopes, limit: REPORT_ROWS }))
  const result = { ...setUp.result, learned, report, scan: scan && { ...found, offered: idsOf(offered) }, accepted }
  process.stdout.write(`${JSON.stringify(result)}\n`)
}

async function scanHistory({ memory, folders, files }: SetUp, { full }: EndingFlags): Promise<Scan | undefined> {
  if (folders.length === 0) return undefined
  // The folders may hold no log that can be read, and the hooks are in place all the same.
  return scanWithProgress(memory, folders, { full, files, learnsOthers: true }).catch((error: unknown) => {
    if (!isInputError(error)) throw error
    return void warn(error)
  })
}

/** With no `spareLines`, nothing follows, so the screen itself says how to accept. */
async function layOut(
  { memory, to, status, notes }: SetUp,
  scan: Scan | undefined,
  spareLines: number,
): Promise<Screen> {
  const warnings = notes.map((note) => yellow(paragraph(note)))
  if (!scan) return { text: joinLines(...status.map(paragraph), ...warnings), offered: [] }
  const { project, extent } = scan
  const lines = joinLines(
    ...status.map(paragraph),
    (isPartial(extent) || extent.others > 0) && paragraph('`hardwon learn` reads the rest of your history.'),
    paragraph(renderWaiting(await loadQueue(memory, project ? [project] : undefined))),
    ...warnings,
  )
  return layOutScreen(
    scan,
    (offered) => joinLines(lines, spareLines === 0 && renderAcceptStep(offered, to)),
    spareLines,
  )
}
