import { z } from 'zod'
import { TEXT_LIMITS } from '../../../events/bindings.js'
import { RULE_ID, RULES_LIMITS } from '../../../learners/enforcement/file/format.js'
import { BindingSchema } from './bindings.js'
import { flag, integer, isoTime, model, strictModel, text } from './common.js'

const SOURCE_FIELDS = {
  file: text.describe('From the top of the checkout, or absolute.'),
  quote: text,
  mustExist: flag.optional().describe('The rule ends if the file is gone.'),
}
const RuleSourceSchema = strictModel('RuleSource', 'Where a rule is written.', SOURCE_FIELDS)

const FileRuleSchema = strictModel('FileRule', 'An entry of a rules file.', {
  id: text.regex(RULE_ID),
  words: text,
  approved: flag.optional().describe('The words are not from an instruction file.'),
  strict: flag.optional(),
  bindings: z.array(BindingSchema),
  sources: z.array(RuleSourceSchema).optional(),
})

export const FileRulesSchema = strictModel('FileRules', "What the caller's rules file has. It is not stored.", {
  rules: z.array(FileRuleSchema).max(RULES_LIMITS.rules).describe('Those that could come up.'),
  ids: z
    .array(text)
    .max(RULES_LIMITS.rules)
    .describe('Of all its rules. Each takes the place of an item with the same id.'),
})

export const CallerQuestionSchema = z.union([
  model('TextQuestion', "Whether the text of one of a call's actions matches a regular expression.", {
    id: text,
    about: z.literal('text'),
    step: integer,
    kind: z.enum(['run', 'read', 'edit', 'create', 'delete', 'commit', 'tool', 'sql']),
    path: text.optional(),
    nth: integer,
    field: z.enum(TEXT_LIMITS),
    regex: text,
  }),
  model('SourceQuestion', 'Whether an instruction file still has a quote.', {
    id: text,
    about: z.literal('source'),
    ...SOURCE_FIELDS,
  }),
  model('RepositoryQuestion', 'Whether a folder of the checkout belongs to another repository.', {
    id: text,
    about: z.literal('repository'),
    folder: text.describe('From the top of the checkout.'),
  }),
])

export const CALLER_FIELDS = {
  asks: z
    .array(z.enum(['findings', 'basis', 'answers']))
    .optional()
    .describe('What the caller can look up. The server never looks at its own disk, so it may ask for these.'),
  fileRules: FileRulesSchema.optional(),
  answers: z.record(text, flag.nullable()).optional().describe('By the id of each question. `null` is not known.'),
}

export const ShadowSchema = flag
  .optional()
  .describe('No advice is given, and what would have been held is only logged.')

export const SESSION_FIELDS = {
  session: text,
  agent: text.optional().describe("Only this agent's part of the turn counts."),
  cwd: text.optional(),
  at: isoTime.optional(),
}

export const WrittenRuleSchema = model('WrittenRule', 'A written rule that is in force, with its record.', {
  kind: z.literal('written'),
  id: text,
  text,
  origin: z.enum(['item', 'file', 'built-in']),
  bindings: z.array(BindingSchema),
  holds: z.array(text).describe('A sentence for each binding.'),
  strict: flag,
  sources: z.array(RuleSourceSchema),
  gone: flag.describe('Its line has been changed or removed, so it holds nothing.'),
  record: model('WrittenRuleRecord', 'What has come of a rule. Strangers are not counted.', {
    broken: integer,
    held: integer,
    obeyed: integer,
    overridden: integer,
    diverted: integer.describe('Holds after which the agent went another way.'),
    reminded: integer,
    lastAt: isoTime.optional(),
  }),
})
