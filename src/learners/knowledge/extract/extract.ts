import { InputError } from '../../../events/errors.js'
import type { Knowledge } from '../types.js'
import { knowledgeIn } from './knowledge-in.js'
import { MAX_INSTRUCTIONS_CHARS } from './limits.js'
import { readFile, readSessions, type SpokenTurn } from './read.js'
import { merged } from './restatements.js'

function checkTurn(turn: Partial<SpokenTurn> | null | undefined, index: number): void {
  if (turn?.role !== 'user' && turn?.role !== 'assistant') {
    throw new InputError(`turns[${index}].role must be "user" or "assistant"`)
  }
  for (const field of ['text', 'session'] as const) {
    if (typeof turn[field] !== 'string') throw new InputError(`turns[${index}].${field} must be a string`)
  }
}

/**
 * The lessons, procedures and facts that the user teaches in some turns, as candidates for review. Pure, synchronous
 * and linear in the input; the rules read English. A procedure's lessons are returned inside it and beside it.
 *
 * A pronoun is bound only to turns given in the same call, so pass the session's last few along with a new one: what
 * they taught already comes back under the same ids. Of each turn, the first `MAX_TURN_CHARS` characters are read.
 *
 * @throws InputError if `turns` is not an array of turns.
 */
export function extract(turns: readonly SpokenTurn[]): Knowledge[] {
  if (!Array.isArray(turns)) throw new InputError('turns must be an array')
  for (const [index, turn] of turns.entries()) checkTurn(turn, index)
  return merged(readSessions(turns).flatMap(knowledgeIn))
}

/**
 * The same for an instruction file such as AGENTS.md, where every rule is meant to last.
 *
 * @param session Names the file in the evidence.
 * @throws InputError if the text is longer than `MAX_INSTRUCTIONS_CHARS`.
 */
export function extractInstructions(markdown: string, session: string): Knowledge[] {
  if (typeof markdown !== 'string') throw new InputError(`the instructions in ${session} must be a string`)
  if (markdown.length > MAX_INSTRUCTIONS_CHARS) {
    throw new InputError(`${session} has ${markdown.length} characters; the limit is ${MAX_INSTRUCTIONS_CHARS}`)
  }
  return merged(knowledgeIn(readFile({ text: markdown, session, turn: 0 })))
}
