// The JSON Schema of `.hardwon/rules.toml`, with which editors complete and check it. It describes the shape alone:
// `hardwon rules check` also refuses a binding that could never match.

import { z } from 'zod'
import { MAX_BINDINGS, MAX_EXAMPLES } from '../../../calls/bindings/accept.js'
import { RULE_ID, RULES_LIMITS, RULES_VERSION } from '../../../learners/enforcement/file/format.js'
import { CheckBindingSchema, RuleExampleSchema, SHORT_BINDING_SCHEMAS } from './bindings.js'
import { flag, strictModel, text } from './common.js'

const FileCheckSchema = CheckBindingSchema.partial({ type: true }).describe(CheckBindingSchema.description ?? '')

const RuleSchema = strictModel('Rule', "A person's words, and what they mean for an agent's calls.", {
  id: text.regex(RULE_ID).optional().describe('By default, a digest of the quote and the source.'),
  quote: text.min(1).max(RULES_LIMITS.quoteChars).describe('The words that a hold shows. ` … ` separates passages.'),
  source: text
    .min(1)
    .optional()
    .describe('The file that has the quote, from the top of the repository. The rule ends if the quote leaves it.'),
  strict: flag.optional().describe('Repeating a call that it holds does not let the call through.'),
  bindings: z
    .array(z.union([FileCheckSchema, ...SHORT_BINDING_SCHEMAS]))
    .min(1)
    .max(MAX_BINDINGS),
  examples: z.array(RuleExampleSchema).max(MAX_EXAMPLES).optional().describe('`hardwon rules check` runs them.'),
})

const RulesFileSchema = z
  .strictObject({
    version: z.literal(RULES_VERSION).optional(),
    rules: z.array(RuleSchema).max(RULES_LIMITS.rules).optional(),
  })
  .meta({ title: 'Hardwon rules', description: "The rules that Hardwon enforces on a project's agents." })

/** The text of `rules.schema.json`. It is in draft 7, which TOML's editors read. */
export function rulesSchemaText(): string {
  return `${JSON.stringify(z.toJSONSchema(RulesFileSchema, { target: 'draft-7' }), null, 2)}\n`
}
