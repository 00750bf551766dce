import { describeCall, fingerprint } from '../calls/parse.js'
import type { Call } from '../events/call.js'
import { InputError } from '../events/errors.js'
import { boundInput } from '../events/limits.js'
import { type CallEntry, hintsOf, type LogPlace } from '../events/log-entry.js'
import { redactValue } from '../events/redaction/redact.js'
import { createLocator } from '../events/scope.js'
import { selectLogs } from '../integrations/transcripts/find.js'
import type { LearnOptions } from '../integrations/transcripts/learn.js'
import { countSkipped, readLogs, type SkippedLines } from '../integrations/transcripts/read.js'
import { isDeclined } from '../learners/failures/classify/classify.js'
import { mentions } from '../learners/failures/classify/naming.js'
import type { Feature } from '../learners/failures/features.js'
import { callKey } from '../ledger/deduplicate.js'
import type { Memory } from '../memory/memory.js'
import { open } from '../memory/open.js'
import { percent } from './percent.js'

export interface ReplayOptions extends LearnOptions {
  scope?: string
  /** A held call's result is never recorded, as when an agent obeys. It shows rules that block the evidence against them. */
  withhold?: boolean
  without?: readonly Feature[]
}

/** A call that would have been held. It is `right` if the call did fail. */
export interface ReplayedHold extends LogPlace {
  call: string
  message: string
  right: boolean
}

interface Tally extends SkippedLines {
  /** Calls with an outcome: not those that were refused or cancelled, nor those whose failure a pipe hid. */
  calls: number
  failures: number
  right: number
  wrong: number
  /** Notes beside a call that worked. */
  needlessNotes: number
  /** The latest holds. */
  holds: ReplayedHold[]
}

/** Rates are percentages, or null when there is nothing to divide by. */
export interface Replayed extends Tally {
  precision: number | null
  recall: number | null
  wrongPer1000: number | null
  /** Failures that got a fix, and how many of those the agent went on to use with success, unaided. */
  fixes: { offered: number; confirmed: number }
}

const MAX_HOLDS = 1000

/** Plays logs through an empty memory, and tells what it would have held and how often that was right. */
export async function replay(paths: string | readonly string[], options: ReplayOptions = {}): Promise<Replayed> {
  const { sources } = await selectLogs([paths].flat())
  // Today's PATH and files say nothing of the past, but the disk still knows which folders are one repository.
  const memory = await open({ store: ':memory:', probes: false, without: options.without })
  const locate = createLocator(true)
  const tally: Tally = {
    calls: 0,
    failures: 0,
    right: 0,
    wrong: 0,
    needlessNotes: 0,
    skipped: 0,
    problems: [],
    holds: [],
  }
  const fixes = new FixTracker()
  const seen = new Set<string>()
  try {
    for await (const { batch, progress } of readLogs(sources)) {
      countSkipped(tally, batch.problems)
      for (const entry of batch.entries) {
        if (entry.type !== 'call') continue
        const { call, occurrence } = entry
        try {
          const { scope } = locate({ ...hintsOf(entry), scope: call.scope ?? options.scope })
          const key = callKey(scope, call, fingerprint(call), occurrence)
          if (seen.size < seen.add(key).size) await play(memory.with({ scope }), entry, tally, fixes, options.withhold)
        } catch (error) {
          if (!(error instanceof InputError)) throw error
          countSkipped(tally, [{ ...entry.place, reason: error.message }])
        }
      }
      options.onProgress?.({ ...progress, calls: seen.size })
    }
  } finally {
    await memory.close()
  }
  const { calls, failures, right, wrong } = tally
  const rates = {
    precision: percent(right, right + wrong),
    recall: percent(right, failures),
    wrongPer1000: percent(10 * wrong, calls),
  }
  return { ...rates, fixes: fixes.counts, ...tally }
}

async function play(
  memory: Memory,
  entry: CallEntry,
  tally: Tally,
  fixes: FixTracker,
  withhold = false,
): Promise<void> {
  const { result, occurrence, place } = entry
  const call = { ...entry.call, id: `${entry.call.id} ${occurrence}` }
  const before = await memory.check(call)
  const recorded = withhold && before.action === 'hold' ? undefined : await memory.record(call, result)
  if (isDeclined(result) || (result.ok && recorded && recorded.verdict.class !== 'ok')) return

  tally.calls++
  if (!result.ok) tally.failures++
  if (result.ok && recorded?.advice.action === 'note') tally.needlessNotes++
  const offered = [before, recorded?.advice].map((advice) => (advice?.action === 'pass' ? undefined : advice?.fix?.use))
  fixes.observe(call, result.ok, offered.find(Boolean))
  if (before.action !== 'hold') return
  tally[result.ok ? 'wrong' : 'right']++
  const shown = describeCall({ tool: call.tool, input: redactValue(boundInput(call.input)) })
  if (tally.holds.push({ ...place, call: shown, message: before.message, right: !result.ok }) > MAX_HOLDS)
    tally.holds.shift()
}

/** The agent never saw the fix, so one that it reached by itself within this many calls was the right one. */
const CONFIRMED_WITHIN_CALLS = 8

/** Counts the fixes that were offered, and those that the agent then used with success. */
class FixTracker {
  readonly counts = { offered: 0, confirmed: 0 }
  private readonly waiting = new Map<string, { use: string; left: number }[]>()

  observe({ session, input }: Call, ok: boolean, offered: string | undefined): void {
    const earlier = this.waiting.get(session) ?? []
    if (earlier.length === 0 && offered === undefined) return
    const text = valuesOf(input).toLowerCase()
    const uses = (use: string): boolean =>
      mentions(text, use.toLowerCase(), true) || mentions(text.replaceAll('.', ' '), use.toLowerCase())
    const unused = earlier.filter(({ use }) => !ok || !uses(use))
    this.counts.confirmed += earlier.length - unused.length
    const waiting = unused.filter((offer) => --offer.left > 0)
    if (!ok && offered !== undefined && !uses(offered)) {
      this.counts.offered++
      waiting.push({ use: offered, left: CONFIRMED_WITHIN_CALLS })
    }
    this.waiting.set(session, waiting)
  }
}

function valuesOf(input: unknown): string {
  return typeof input === 'object' && input !== null ? Object.values(input).map(valuesOf).join(' ') : String(input)
}
