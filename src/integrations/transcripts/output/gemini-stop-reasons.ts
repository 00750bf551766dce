// When a hook makes a turn go on, Gemini CLI sends its reason as the user's message, with no mark on it.

import { readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { orUndefined } from '../../../events/errors.js'
import { parseJson } from '../../../events/json.js'
import { type JsonObject, objectsOf, stringOf } from '../../fields.js'

/** A prompt that a person typed into an interactive session. */
export interface TypedPrompt {
  session: unknown
  time: number
}

/** Less than a person needs to answer, or Gemini CLI to start again. */
const HOOK_MS = 1000

/** Whether a user's message is a hook's. `repliedAt` is from the model's last message, as `replyTime` gives it. */
export function isStopReason(
  { session, at = '' }: { session?: string; at?: string },
  repliedAt: string | undefined,
  typed: readonly TypedPrompt[],
): boolean {
  const [replied, sent] = [Date.parse(repliedAt ?? ''), Date.parse(at)]
  if (!(sent > replied)) return false
  if (typed.some(({ time }) => time > replied && time <= sent)) return false
  // A headless run keeps no list of prompts, so there only the speed tells.
  const isInteractive = typed.some((prompt) => prompt.session === session && prompt.time <= replied)
  return isInteractive || sent - replied < HOOK_MS
}

/** The time of a message of the model's, if it ended a turn. */
export function replyTime({ toolCalls, content, timestamp }: JsonObject): string | undefined {
  return content && objectsOf(toolCalls).length === 0 ? stringOf(timestamp) : undefined
}

/** The prompts that were typed in a chat's project. */
export function typedPrompts(chat: string): TypedPrompt[] {
  return objectsOf(parseJson(readBesideChats(chat, 'logs.json') ?? '')).map(({ sessionId, timestamp }) => ({
    session: sessionId,
    time: Date.parse(String(timestamp)),
  }))
}

/** A file that Gemini CLI keeps for a chat's project, beside the `chats` folder. */
export function readBesideChats(chat: string, name: string): string | undefined {
  const chats = [dirname(chat), dirname(dirname(chat))].find((folder) => basename(folder) === 'chats')
  return chats && orUndefined(() => readFileSync(join(dirname(chats), name), 'utf8'))
}
