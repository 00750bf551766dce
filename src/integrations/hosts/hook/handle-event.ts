import { statSync } from 'node:fs'
import { stripOwnMessages } from '../../../events/own-words.js'
import type { Memory } from '../../../memory/memory.js'
import { withoutHostWords } from '../../transcripts/output/host-words.js'
import type { Moment, Outcome, Speech } from '../host.js'
import { brief } from './brief.js'

/** Someone is waiting at a prompt. At the end of a turn there is more time, within Claude Code's 1.5 s at exit. */
const READING_MS = { prompt: 250, rest: 1000 }

/** Does what a moment asks of the memory, and returns what there is to say. */
export async function meet(
  memory: Memory,
  moment: Moment,
  report: (error: unknown) => void,
): Promise<Speech | undefined> {
  switch (moment.kind) {
    case 'start':
      return context(await brief(memory))
    case 'prompt':
      return context(await hear(memory, moment, report))
    case 'before': {
      const advice = await memory.check(moment.call)
      return advice.action === 'hold' ? { kind: 'hold', text: advice.message } : undefined
    }
    case 'after':
      return context(await record(memory, moment.outcomes, report))
    case 'rest':
      // Anything said here would make the agent go on working.
      if (moment.log) await catchUp(memory, moment.log, READING_MS.rest).catch(report)
      return undefined
  }
}

async function hear(
  memory: Memory,
  { prompt, session, log, takesContext }: Extract<Moment, { kind: 'prompt' }>,
  report: (error: unknown) => void,
): Promise<string | undefined> {
  // Gemini CLI puts the session's brief in front of the prompt.
  const text = stripOwnMessages(withoutHostWords(prompt)).trim()
  const recalled = text && takesContext ? await memory.context(text) : undefined
  if (log) await catchUp(memory, log, READING_MS.prompt).catch(report)
  else if (text) await memory.ingest([{ role: 'user', text, session }]).catch(report)
  return recalled?.text
}

/** Records every outcome, and returns the first note: one item at a time is read, and a list is not. */
async function record(
  memory: Memory,
  outcomes: Outcome[],
  report: (error: unknown) => void,
): Promise<string | undefined> {
  let note: string | undefined
  for (const { call, result } of outcomes) {
    const recorded = await memory.record(call, result).catch(report)
    if (recorded && recorded.advice.action !== 'pass') note ??= recorded.advice.message
  }
  return note
}

function context(text: string | undefined): Speech | undefined {
  return text ? { kind: 'context', text } : undefined
}

/**
 * Learns what is new in a session's transcript: turns, and the calls that no hook reported. It stops after about
 * `budgetMs`. Each batch is stored with its cursor, so later hooks work off a long transcript piece by piece.
 */
export async function catchUp(memory: Memory, file: string, budgetMs: number): Promise<void> {
  // A host names its transcript before it has written to it.
  const stats = statSync(file, { throwIfNoEntry: false })
  if (!stats?.isFile() || stats.size === 0) return
  const { learnLog } = await import('../../transcripts/learn.js')
  const until = Date.now() + budgetMs
  const read = async (): Promise<void> => {
    for await (const _step of learnLog(memory, { file })) if (Date.now() >= until) return
  }
  // Some formats are read again from the top, and may yield nothing for a long time.
  await Promise.race([read(), new Promise((resolve) => setTimeout(resolve, budgetMs).unref())])
}
