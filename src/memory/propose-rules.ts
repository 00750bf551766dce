// A proposed rule is tried by the enforcement learner, and kept by the knowledge learner.

import { acceptBindings, acceptExamples } from '../calls/bindings/accept.js'
import { InputError, messageOf } from '../events/errors.js'
import type { Coverage } from '../events/instructions/coverage.js'
import { PASSAGE_BREAK } from '../events/instructions/quotes.js'
import { optionalName } from '../events/intake.js'
import { REDACTED, redact } from '../events/redaction/redact.js'
import { problemsOfExamples, type Trial } from '../learners/enforcement/examples/trials.js'
import { RULES_LIMITS } from '../learners/enforcement/file/format.js'
import { openInstructions } from '../learners/knowledge/intake/instructions.js'
import {
  type ProposalOutcome,
  type ProposedRule,
  type RuleProposals,
  storeProposedRules,
} from '../learners/knowledge/intake/proposed-rules.js'
import { limitBinding } from '../learners/knowledge/intake/within.js'
import type { MemoryContext } from '../ledger/context.js'

/** More than anyone will review at once. Each is tried on the others' examples, which takes quadratic time. */
export const MAX_PROPOSALS = 200

export async function proposeRules(
  context: MemoryContext,
  given: RuleProposals,
): Promise<{ rules: ProposalOutcome[] }> {
  const file = await openInstructions(context, given)
  if (!Array.isArray(given.rules) || given.rules.length > MAX_PROPOSALS)
    throw new InputError(`The rules must be a list of at most ${MAX_PROPOSALS}.`)
  const rules: ProposedRule[] = []
  for (const [index, rule] of given.rules.entries())
    rules.push(await acceptRule(rule, file.covers).catch((error) => refuseRule(index, error)))
  return { rules: await storeProposedRules(context, file, rules, optionalName(given.model, 'model')) }
}

/** The rule as it will hold: for the parts of the checkout that its file is for. */
export function trialOf(id: string, { quote, bindings, examples }: ProposedRule, covers: readonly Coverage[]): Trial {
  const limited = covers.flatMap((part) => bindings.map((binding) => limitBinding(binding, part)))
  return { rule: { id, words: quote, bindings: limited }, examples }
}

/** A passage with no word in it would be found in any file. */
export function hasWords(quote: string): boolean {
  return quote.split(PASSAGE_BREAK).every((passage) => /[\p{L}\p{N}]/u.test(passage.replaceAll(REDACTED, '')))
}

async function acceptRule(given: ProposedRule, covers: readonly Coverage[]): Promise<ProposedRule> {
  const quote = given?.quote
  if (typeof quote !== 'string' || quote.length > RULES_LIMITS.quoteChars || !hasWords(quote))
    throw new InputError(`The quote must be words of the file, at most ${RULES_LIMITS.quoteChars} characters.`)
  const bindings = await acceptBindings(given.bindings)
  if (bindings.length === 0) throw new InputError('It has no binding.')
  const rule = { quote: redact(quote).trim(), bindings, examples: acceptExamples(given.examples ?? []) }
  const [problem] = await problemsOfExamples(trialOf('proposed', rule, covers))
  if (problem) throw new InputError(problem.message)
  return rule
}

function refuseRule(index: number, error: unknown): never {
  throw error instanceof InputError ? new InputError(`Rule ${index + 1}: ${messageOf(error)}`) : error
}
