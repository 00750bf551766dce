// A wording's bindings are tried by the enforcement learner, and the wording is kept by the knowledge learner.

import { acceptBindings, acceptExamples } from '../calls/bindings/accept.js'
import { InputError } from '../events/errors.js'
import { optionalName } from '../events/intake.js'
import { redact } from '../events/redaction/redact.js'
import { problemsOfExamples } from '../learners/enforcement/examples/trials.js'
import { oneLine } from '../learners/knowledge/render.js'
import {
  type CheckedWording,
  type ProposedWording,
  storeWording,
  type WordingOutcome,
} from '../learners/knowledge/wordings/propose.js'
import type { MemoryContext } from '../ledger/context.js'
import { hasWords } from './propose-rules.js'

/** A hold has room for about this much beside what it asks for. */
const MAX_WORDING_CHARS = 300
const MAX_GROUPS = 20

export async function proposeWording(context: MemoryContext, given: ProposedWording): Promise<WordingOutcome> {
  return storeWording(context, await acceptWording(given))
}

/** Checks all that needs no store. */
export async function acceptWording(given: Partial<ProposedWording>): Promise<CheckedWording> {
  const { groups, drop = [], text, dryRun } = given ?? {}
  const areIds = Array.isArray(groups) && groups.every((id) => typeof id === 'string' && /^[\w-]{1,64}$/.test(id))
  if (!areIds || groups.length === 0 || groups.length > MAX_GROUPS)
    throw new InputError(`\`groups\` must be a list of 1 to ${MAX_GROUPS} ids, as text.`)
  if (!Array.isArray(drop) || !drop.every(Number.isInteger))
    throw new InputError('`drop` must be a list of the numbers of tellings.')
  if (typeof text !== 'string' || text.length > MAX_WORDING_CHARS || !hasWords(text))
    throw new InputError(`\`text\` must be the lesson in a sentence or two, at most ${MAX_WORDING_CHARS} characters.`)
  const words = oneLine(redact(text).replace(/\p{Cc}/gu, ' '))
  const bindings = await acceptBindings(given.bindings ?? [])
  const examples = acceptExamples(given.examples ?? [])
  if (bindings.length === 0 && examples.length > 0) throw new InputError('It has examples, but no binding to try.')
  const problems =
    bindings.length > 0 ? await problemsOfExamples({ rule: { id: 'proposed', words, bindings }, examples }) : []
  if (problems.length > 0) throw new InputError(problems.map(({ message }) => message).join(' '))
  return { groups, drop, text: words, bindings, examples, model: optionalName(given.model, 'model'), dryRun }
}
