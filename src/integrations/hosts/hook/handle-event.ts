import { statSync } from 'node:fs'
import { stripOwnMessages } from '../../../events/own-words.js'
import type { Memory } from '../../../memory/memory.js'
import { withoutHostWords } from '../../transcripts/output/host-words.js'
import type { FinishedCall, HookEvent, HookResponse } from '../host.js'
import { brief } from './brief.js'

/** Time for reading a transcript. The user is waiting at a prompt, and Claude Code allows 1.5 s when it exits. */
const READING_MS = { prompt: 250, turnEnd: 1000 }

/** Applies an event to the memory, and returns what the model should be told, if anything. */
export async function handleEvent(
  memory: Memory,
  event: HookEvent,
  report: (error: unknown) => void,
): Promise<HookResponse | undefined> {
  switch (event.kind) {
    case 'start':
      return context(await brief(memory))
    case 'prompt':
      return context(await onPrompt(memory, event, report))
    case 'before': {
      const advice = await memory.check(event.call)
      return advice.action === 'hold' ? { kind: 'hold', text: advice.message } : undefined
    }
    case 'after':
      return context(await onFinishedCalls(memory, event.calls, report))
    case 'turnEnd':
      // Anything said here would make the agent go on working.
      if (event.log) await learnTranscript(memory, event.log, READING_MS.turnEnd).catch(report)
      return undefined
  }
}

async function onPrompt(
  memory: Memory,
  { prompt, session, log, takesContext }: Extract<HookEvent, { kind: 'prompt' }>,
  report: (error: unknown) => void,
): Promise<string | undefined> {
  // Gemini CLI puts the session's brief in front of the prompt.
  const text = stripOwnMessages(withoutHostWords(prompt)).trim()
  const recalled = text && takesContext ? await memory.context(text) : undefined
  if (log) await learnTranscript(memory, log, READING_MS.prompt).catch(report)
  else if (text) await memory.ingest([{ role: 'user', text, session }]).catch(report)
  return recalled?.text
}

/** Records every call, and returns only the first note, since a model acts on one note and skims a list. */
async function onFinishedCalls(
  memory: Memory,
  calls: FinishedCall[],
  report: (error: unknown) => void,
): Promise<string | undefined> {
  let note: string | undefined
  for (const { call, result } of calls) {
    const recorded = await memory.record(call, result).catch(report)
    if (recorded && recorded.advice.action !== 'pass') note ??= recorded.advice.message
  }
  return note
}

function context(text: string | undefined): HookResponse | undefined {
  return text ? { kind: 'context', text } : undefined
}

/**
 * Learns what is new in a session's transcript: turns, and the calls that no hook reported. It stops after about
 * `budgetMs`. Each batch is stored with its cursor, so later hooks work off a long transcript piece by piece.
 */
async function learnTranscript(memory: Memory, file: string, budgetMs: number): Promise<void> {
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
