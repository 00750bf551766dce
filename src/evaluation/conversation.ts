import { digest } from '../events/digest.js'
import { InputError } from '../events/errors.js'
import { acceptName } from '../events/intake.js'
import { boundInput, clip } from '../events/limits.js'
import { hintsOf, type LogPlace, type TurnEntry } from '../events/log-entry.js'
import { redactValue } from '../events/redaction/redact.js'
import { createLocator } from '../events/scope.js'
import { selectLogs } from '../integrations/transcripts/find.js'
import { countSkipped, readLog, type SkippedLines } from '../integrations/transcripts/read.js'
import type { ConversationTurn } from '../learners/knowledge/language/sentences.js'
import { MAX_TURN_CHARS } from '../learners/knowledge/limits.js'

/** A redacted turn, with where it was said. */
export interface LoggedTurn extends ConversationTurn {
  scope: string
  place: LogPlace
}

export interface LoggedConversation extends SkippedLines {
  /** Each of the user's turns, after the assistant's turn that it answers. */
  turns: LoggedTurn[]
}

/** Turns are held in memory together. Years of one person's prompts are a fraction of this. */
const MAX_CONVERSATION_CHARS = 100_000_000

/** What was said in some logs, without the calls. A turn that two logs hold counts once. */
export async function readConversation(paths: string | readonly string[], scope?: string): Promise<LoggedConversation> {
  const { sources } = await selectLogs([paths].flat())
  const locate = createLocator(true)
  const read: LoggedConversation = { turns: [], skipped: 0, problems: [] }
  const seen = new Set<string>()
  let chars = 0
  for (const source of sources) {
    const replies = new Map<string, TurnEntry>()
    for await (const { entries, problems } of readLog(source)) {
      countSkipped(read, problems)
      for (const entry of entries) {
        if (entry.type !== 'turn') continue
        const reply = replies.get(entry.turn.session)
        replies.set(entry.turn.session, entry)
        if (entry.turn.role !== 'user' || seen.size === seen.add(digest(entry.turn)).size) continue
        for (const said of reply?.turn.role === 'assistant' ? [reply, entry] : [entry]) {
          const turn = toLoggedTurn(said, locate({ ...hintsOf(entry), scope: entry.scope ?? scope }).scope)
          read.turns.push(turn)
          chars += turn.text.length
        }
      }
      if (chars > MAX_CONVERSATION_CHARS)
        throw new InputError(`The logs hold over ${MAX_CONVERSATION_CHARS} characters of conversation. Name fewer.`)
    }
  }
  if (read.turns.length === 0) throw new InputError(`The user says nothing in ${[paths].flat().join(', ')}.`)
  return read
}

function toLoggedTurn({ turn, refused, place }: TurnEntry, scope: string): LoggedTurn {
  return {
    role: turn.role,
    text: clip(turn.text, MAX_TURN_CHARS),
    session: acceptName(turn.session, 'session'),
    ...(refused && { refused: { tool: refused.tool, input: redactValue(boundInput(refused.input)) } }),
    scope,
    place,
  }
}
