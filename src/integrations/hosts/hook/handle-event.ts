import { statSync } from 'node:fs'
import { SAID_IN_SESSION, stripOwnMessages } from '../../../events/own-words.js'
import type { Turn } from '../../../events/turn.js'
import type { CorrectionView } from '../../../learners/enforcement/corrections/list.js'
import type { Memory } from '../../../memory/memory.js'
import { withoutHostWords } from '../../transcripts/output/host-words.js'
import type { FinishedCall, HookEvent, HookResponse, Prompt, Refusal, Stop } from '../host.js'
import { awaitInTail } from '../log-tail.js'
import { brief } from './brief.js'

/**
 * Time for reading a transcript. The user is waiting at a prompt, and Claude Code allows 1.5 s when it exits. A stop has
 * the longest, since the turn's own outcomes are at the very end.
 */
const READING_MS = { prompt: 250, stop: 2000, otherEnd: 1000, refusal: 500 }

export interface Handled {
  /** What the model should be told. */
  response?: HookResponse
  /** Those that hold in the session, at a moment when the person may be told of them. */
  corrections?: CorrectionView[]
}

/** Applies an event to the memory. */
export async function handleEvent(
  memory: Memory,
  event: HookEvent,
  report: (error: unknown) => void,
): Promise<Handled> {
  switch (event.kind) {
    case 'start':
      if (event.isAfterCompaction) await memory.compacted({ session: event.session, cwd: event.cwd }).catch(report)
      return { response: context(await brief(memory)) }
    case 'compaction':
      await memory.compacted({ session: event.session, cwd: event.cwd })
      return {}
    case 'reply':
      await storeReply(memory, event.session, event.text)
      return {}
    case 'prompt':
      return onPrompt(memory, event, report)
    case 'before': {
      const advice = await memory.check(event.call, { remind: event.reminds })
      if (advice.action !== 'hold') return advice.action === 'note' ? { response: context(advice.message) } : {}
      const response = { kind: 'hold' as const, text: advice.message }
      if (!advice.message.includes(SAID_IN_SESSION)) return { response }
      return { response, corrections: (await memory.corrections(event.call.session).catch(report)) ?? [] }
    }
    case 'after': {
      const response = context(await onFinishedCalls(memory, event.calls, report))
      return { response, corrections: (event.refusal && (await onRefusal(memory, event.refusal).catch(report))) ?? [] }
    }
    case 'turnEnd':
      // Some outcomes are only in the transcript, and the turn is judged by them too.
      if (event.log)
        await learnTranscript(memory, event.log, event.stop ? READING_MS.stop : READING_MS.otherEnd).catch(report)
      return event.stop ? onStop(memory, event.stop, event.cwd, report) : {}
  }
}

async function onPrompt(
  memory: Memory,
  { prompt, session, log, isFromUser, takesContext, reply }: Prompt,
  report: (error: unknown) => void,
): Promise<Handled> {
  const at = new Date().toISOString()
  // Gemini CLI puts the session's brief in front of the prompt. It and Cursor send a stop's reason as a prompt.
  const text = stripOwnMessages(withoutHostWords(prompt)).trim()
  // The transcript goes first, since it has what the prompt answers. It may not have the prompt yet.
  if (log) await learnTranscript(memory, log, READING_MS.prompt).catch(report)
  if (!text) return {}
  const answered: Turn[] = reply ? [{ role: 'assistant', text: reply, session, at }] : []
  const ingested = isFromUser
    ? await memory.ingest([...answered, { role: 'user', text, session, at }]).catch(report)
    : undefined
  const recalled = takesContext ? await memory.context(text) : undefined
  return { response: context(recalled?.text), corrections: ingested?.corrections }
}

/** The agent goes on at once after a refusal, so its words cannot wait for the end of the turn. */
async function onRefusal(memory: Memory, { call, words, log }: Refusal): Promise<CorrectionView[] | undefined> {
  const { session, tool, input } = call
  if (!log) {
    const at = new Date().toISOString()
    return (await memory.ingest([{ role: 'user', text: words, session, at, refused: { tool, input } }])).corrections
  }
  await awaitInTail(log, call.id, ({ type }) => type === 'user')
  await learnTranscript(memory, log, READING_MS.refusal)
  return memory.corrections(session)
}

/** Any answer makes the agent go on working. */
async function onStop(
  memory: Memory,
  { session, reply, wasContinued }: Stop,
  cwd: string | undefined,
  report: (error: unknown) => void,
): Promise<Handled> {
  const corrections = (await storeReply(memory, session, reply).catch(report)) ?? []
  // A turn that was continued is reported too, so that a rule's record shows whether it was obeyed.
  const advice = await memory.finish({ session, cwd })
  if (advice.action === 'pass' || wasContinued) return { corrections }
  return { response: { kind: advice.action === 'hold' ? 'hold' : 'context', text: advice.message }, corrections }
}

/** The user's next message may be a bare "yes" to it. */
async function storeReply(
  memory: Memory,
  session: string,
  text: string | undefined,
): Promise<CorrectionView[] | undefined> {
  if (!text) return undefined
  return (await memory.ingest([{ role: 'assistant', text, session, at: new Date().toISOString() }])).corrections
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
