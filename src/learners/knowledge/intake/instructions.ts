import { InputError } from '../../../events/errors.js'
import { acceptName, acceptTime } from '../../../events/intake.js'
import { redact } from '../../../events/redaction/redact.js'
import { inSteps } from '../../../ledger/batch.js'
import type { Core } from '../../../ledger/context.js'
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
export async function ingestInstructions(core: Core, instructions: Instructions): Promise<{ candidates: KnownItem[] }> {
  const file = acceptName(instructions?.file, 'file')
  if (typeof instructions.text !== 'string') throw new InputError(`The text of ${file} must be a string.`)
  if (instructions.text.length > MAX_INSTRUCTIONS_CHARS)
    throw new InputError(`${file} is longer than the limit of ${MAX_INSTRUCTIONS_CHARS} characters.`)
  const { scope } = core.locate()
  const safe = redact(instructions.text)
  const text = await core.store.read(async (access) => withoutForgotten(await access.scope(scope), safe))
  const proposals = await extractFor(core, { file, text, at: acceptTime(undefined), source: core.source })
  return inSteps(core.store, async (batch) => {
    const added = await batch.write(proposals, async (access, proposal) =>
      propose(core, await access.scope(scope), [proposal]),
    )
    return { candidates: await itemsOf(batch, scope, added.flat()) }
  })
}
