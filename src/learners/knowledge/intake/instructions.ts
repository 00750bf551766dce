import { InputError } from '../../../events/errors.js'
import { acceptName, acceptTime } from '../../../events/intake.js'
import { redact } from '../../../events/redaction/redact.js'
import type { MemoryContext } from '../../../ledger/context.js'
import { inSteps } from '../../../ledger/steps.js'
import { MAX_INSTRUCTIONS_CHARS } from '../extract/limits.js'
import { withoutForgotten } from '../forget/graveyard.js'
import type { KnownItem } from '../types.js'
import { extractFor } from './extract-aside.js'
import { itemsOf, propose } from './propose.js'

/** An instruction file, such as AGENTS.md. */
export interface Instructions {
  /** Its name, for the evidence. */
  file: string
  text: string
}

/** Proposes what a file teaches. Only the quotes are stored, and reading it again adds only what has changed. */
export async function ingestInstructions(
  context: MemoryContext,
  instructions: Instructions,
): Promise<{ candidates: KnownItem[] }> {
  const file = acceptName(instructions?.file, 'file')
  if (typeof instructions.text !== 'string') throw new InputError(`The text of ${file} must be a string.`)
  if (instructions.text.length > MAX_INSTRUCTIONS_CHARS)
    throw new InputError(`${file} is longer than the limit of ${MAX_INSTRUCTIONS_CHARS} characters.`)
  const { scope } = context.locate()
  const safe = redact(instructions.text)
  const text = await context.store.read(async (tx) => withoutForgotten(await tx.scope(scope), safe))
  const proposals = await extractFor(context, { file, text, at: acceptTime(undefined), source: context.source })
  return inSteps(context.store, async (batch) => {
    const added = await batch.write(proposals, async (tx, proposal) =>
      propose(context, await tx.scope(scope), [proposal]),
    )
    return { candidates: await itemsOf(batch, scope, added.flat()) }
  })
}
