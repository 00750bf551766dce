import type { Knowledge } from '../../../events/knowledge-items.js'
import { parseInstructionFile } from '../language/instruction-file.js'
import { requireWithinLimits } from '../limits.js'
import { mergeDuplicates } from './candidate.js'
import { extractFromSentences } from './extract.js'

/**
 * The candidates in an instruction file such as AGENTS.md, where every rule is meant to last.
 *
 * @param session Names the file in the evidence.
 * @throws InputError if the text is too long, or is nested too deeply.
 */
export function extractInstructions(markdown: string, session: string): Knowledge[] {
  requireWithinLimits(markdown, session)
  return mergeDuplicates(extractFromSentences(parseInstructionFile({ text: markdown, session, turn: 0 })))
}
