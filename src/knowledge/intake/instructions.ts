import { InputError } from '../../errors.js'
import type { Core } from '../../governance/learner.js'
import { acceptName, acceptTime } from '../../ledger/intake.js'
import { redact } from '../../ledger/redact.js'
import { wholeItems } from '../dossier.js'
import { MAX_INSTRUCTIONS_CHARS } from '../extract/limits.js'
import { withoutForgotten } from '../forget/graveyard.js'
import type { Evidence, KnownItem } from '../types.js'
import { loadExtractor, proposalOf, propose } from './propose.js'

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
  const rules = await loadExtractor()
  const header = { at: acceptTime(undefined), source: core.source }
  return core.store.write(async (access) => {
    const data = await access.scope(core.locate().scope)
    const text = await withoutForgotten(data, redact(instructions.text))
    const breaks = Array.from(text.matchAll(/\n/g), ({ index }) => index)
    const place = ({ quote, start = 0 }: Evidence): Evidence => {
      return { quote, session: file, at: header.at, file, line: countBelow(breaks, start) + 1 }
    }
    const proposals = rules
      .extractInstructions(text, file)
      .map((item) => proposalOf({ ...item, evidence: item.evidence.map(place) }, rules, header))
    return { candidates: await wholeItems(data, await propose(core, data, proposals)) }
  })
}

function countBelow(sorted: readonly number[], value: number): number {
  let [low, high] = [0, sorted.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if ((sorted[middle] as number) < value) low = middle + 1
    else high = middle
  }
  return low
}
