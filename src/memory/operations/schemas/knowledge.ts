import { z } from 'zod'
import { FACT_TYPES, ITEM_STATUSES } from '../../../events/knowledge-items.js'
import { LIMITS } from '../../../events/limits.js'
import { REVIEW_ACTIONS } from '../../../learners/knowledge/review/review.js'
import { BindingSchema, RuleExampleSchema } from './bindings.js'
import { FixSchema } from './calls.js'
import { flag, integer, isoTime, model, strictModel, text } from './common.js'

/** An extractor chooses the ids of its candidates. */
const itemId = text
  .min(1)
  .max(LIMITS.nameChars)
  .regex(/^[^\0]*$/)

const RoleSchema = z.enum(['user', 'assistant'])
export const RefusedSchema = strictModel('RefusedCall', 'The call that the user was refusing.', {
  tool: text,
  input: z.unknown().default(null),
})

export const TurnSchema = strictModel('Turn', 'One message of a conversation.', {
  role: RoleSchema,
  text,
  session: text,
  at: isoTime.optional(),
  refused: RefusedSchema.optional(),
})

export const ItemStatusSchema = z.enum(ITEM_STATUSES).meta({ id: 'KnowledgeStatus' })

export const ReviewActionSchema = z.enum(REVIEW_ACTIONS).meta({ id: 'ReviewAction' })

export const EDIT_FIELDS = {
  text: text.optional(),
  bindings: z.array(BindingSchema).optional(),
  strict: flag.optional().describe('Repeating a call that it holds does not let the call through.'),
  inRulesFile: flag.optional().describe("Only its entry in the project's rules file holds calls."),
  name: text.optional(),
  steps: z.array(text).optional(),
  criticalStep: text.optional(),
}

const DISK_FIELDS = {
  how: z.enum(['found', 'named']).describe('It was found where a host looks, or someone named it.'),
  repository: text.optional(),
}

export const INSTRUCTIONS_FIELDS = {
  file: text.describe('Its name, for the evidence: from the top of the checkout, or absolute outside it.'),
  text,
  covers: strictModel('Coverage', 'A folder of the checkout, and globs from that folder.', {
    folder: text.optional(),
    paths: z.array(text).optional(),
  })
    .array()
    .optional()
    .describe('What its rules are for. By default what its name and its front matter say.'),
  global: flag.optional().describe("Its items go to the caller's own scope, and hold in every repository."),
  disk: strictModel('DiskFile', 'Where a file was read. Its rules hold only while it has their words.', {
    ...DISK_FIELDS,
    path: text,
    sideBranch: flag.optional().describe('It is not on the default branch, so a missing line ends no accepted item.'),
  }).optional(),
}

const EvidenceSchema = model('Evidence', 'A quote, and where it stands.', {
  quote: text.describe('Verbatim.'),
  lead: text.optional().describe('The verbatim heading or lead-in that gives the quote its meaning.'),
  session: text.optional(),
  turn: integer.optional(),
  start: integer.optional().describe('In UTF-16 code units.'),
  end: integer.optional(),
  event: integer.optional(),
  at: isoTime.optional(),
  file: text.optional(),
  line: integer.optional(),
  disk: model('DiskOrigin', 'How an instruction file came to be read from the disk.', DISK_FIELDS).optional(),
  endsLine: flag.optional().describe('The quote ends its line with no full stop.'),
  goneAt: isoTime.optional().describe('When a reading of the file no longer found the quote.'),
})

const base = {
  id: itemId,
  text,
  status: ItemStatusSchema,
  evidence: z.array(EvidenceSchema),
  confidence: z.number().min(0).max(1),
  extractor: text,
  within: z.array(text).optional().describe('Globs of the paths that its file is for.'),
  bindings: z.array(BindingSchema).optional(),
  examples: z.array(RuleExampleSchema).optional(),
  // The rest is there once an item is stored.
  version: text.optional().describe('Stands for the item as it is shown here. Give it to `review`.'),
  scope: text.optional(),
  source: text.optional(),
  at: isoTime.optional(),
  untrusted: flag.optional(),
  edited: flag.optional(),
  strict: flag.optional(),
  inRulesFile: flag.optional(),
  supersededBy: text.optional(),
  conflicts: model('Conflict', 'Another item that says otherwise.', { id: text, text, newer: flag.optional() })
    .array()
    .optional(),
}

const LessonSchema = model('Lesson', 'A trigger, its consequence, and the step that it warns about.', {
  ...base,
  kind: z.literal('lesson'),
  trigger: text,
  consequence: text.optional(),
  step: text.optional(),
  procedure: itemId.optional(),
})

const ProcedureSchema = model('Procedure', 'Ordered steps, kept whole.', {
  ...base,
  kind: z.literal('procedure'),
  name: text.optional(),
  steps: z.array(text),
  criticalStep: text.optional(),
  lessons: z.array(LessonSchema),
  notes: text.optional(),
})

const FactSchema = model('Fact', 'A statement, such as of a preference.', {
  ...base,
  kind: z.literal('fact'),
  type: z.enum(FACT_TYPES),
  stance: z.enum(['decision', 'constraint', 'requirement', 'preference', 'recommendation']).optional(),
})

export const KnowledgeSchema = z
  .discriminatedUnion('kind', [LessonSchema, ProcedureSchema, FactSchema])
  .meta({ id: 'Knowledge' })
const RemedySchema = model('Remedy', 'The steps that have cured an error.', {
  kind: z.literal('remedy'),
  id: text,
  scope: text,
  text,
  status: z.literal('active'),
  evidence: z.array(model('RemedyEvidence', 'The error, and when it last came up.', { quote: text, at: isoTime })),
  confidence: z.number(),
  fix: FixSchema,
})
export const RecalledSchema = z
  .discriminatedUnion('kind', [LessonSchema, ProcedureSchema, FactSchema, RemedySchema])
  .meta({ id: 'Recalled' })
export const CandidatesSchema = z.object({ candidates: z.array(KnowledgeSchema) })
export const ProposedRuleSchema = strictModel('ProposedRule', 'Words of an instruction file, with their bindings.', {
  quote: text.describe('Verbatim. An ellipsis between spaces separates passages.'),
  bindings: z.array(BindingSchema),
  examples: z.array(RuleExampleSchema).describe('At least one that brings the rule up, and one that passes.'),
})

export const ProposalOutcomeSchema = model('ProposalOutcome', 'What became of a proposed rule.', {
  items: z.array(KnowledgeSchema).describe('One that was reviewed before keeps its status. None if it was forgotten.'),
  replaces: z.array(text).describe('The ids of earlier items for the same sentence.'),
})

export const GroupSchema = model('Group', 'A candidate that was said in several sessions.', {
  id: text,
  text,
  bindings: z.array(BindingSchema),
  worded: flag.describe("Its text is a model's already."),
  sessions: integer,
  tellings: model('GroupTelling', 'One time that it was said. Only the latest few have a message and actions.', {
    event: integer,
    at: isoTime,
    quote: text,
    message: text.optional().describe("The part of the user's message around the quote."),
    actions: z.array(text).optional().describe('What the agent did in answer.'),
  }).array(),
})

export const WORDING_FIELDS = {
  groups: z.array(text).describe('The ids of the groups that it takes the place of.'),
  drop: z.array(integer).optional().describe('The `event` of each telling that is about something else.'),
  text,
  bindings: z.array(BindingSchema).optional(),
  examples: z
    .array(RuleExampleSchema)
    .optional()
    .describe('With bindings: one that brings it up, and one that passes.'),
  model: text.optional().describe('The model that wrote it.'),
  dryRun: flag.optional().describe('It is checked, and nothing is stored.'),
}

export const WordingOutcomeSchema = model('WordingOutcome', 'What became of a proposed wording.', {
  item: KnowledgeSchema,
  replaces: z.array(text).describe('The ids of the candidates whose place it takes.'),
})

export const InstructionsReadSchema = CandidatesSchema.extend({
  ended: z.array(KnowledgeSchema).describe('Items that were active, and whose words are no longer written anywhere.'),
  restored: z.array(KnowledgeSchema).describe('Items that had ended, and whose words are back.'),
  dropped: z.array(text).describe('The ids of candidates whose words are no longer written anywhere.'),
})

const DecisionSchema = model('Decision', 'One review of an item.', {
  action: z.enum(['promote', 'reject', 'supersede', 'restate', 'edit']),
  event: integer,
  at: isoTime,
  source: text.optional().describe('Who made it. An agent is told only its own name.'),
  by: text.optional(),
  edit: model('Edit', "A reviewer's changes to an item.", EDIT_FIELDS).optional(),
  undoneAt: isoTime.optional(),
  undoneBy: text.optional(),
})
const history = { history: z.array(DecisionSchema) }

export const KnowledgeExplanationSchema = z.union([
  LessonSchema.extend(history).meta({ id: 'LessonExplanation', description: 'A lesson, with its reviews.' }),
  ProcedureSchema.extend(history).meta({ id: 'ProcedureExplanation', description: 'A procedure, with its reviews.' }),
  FactSchema.extend(history).meta({ id: 'FactExplanation', description: 'A fact, with its reviews.' }),
])

const PassageTurnSchema = z.object({
  role: RoleSchema,
  text,
  at: isoTime,
  marks: z.array(z.object({ start: integer, end: integer })),
})

export const BackgroundSchema = z
  .object({
    passages: z.array(z.object({ session: text, file: text.optional(), turns: z.array(PassageTurnSchema) })),
  })
  .meta({ id: 'Background' })

export const RunStepSchema = model('RunStep', 'One step of a run, numbered from 1.', {
  number: integer,
  text,
  done: flag,
  critical: flag,
  warnings: model('StepWarning', 'A lesson about one step.', { id: text, text, consequence: text.optional() }).array(),
})

export const RunSchema = model('Run', 'How far a procedure has been followed. A finished run has no `next`.', {
  id: text,
  procedure: text,
  name: text.optional(),
  steps: z.array(RunStepSchema),
  next: integer.optional(),
})

export const ContextSchema = model('Context', 'Text to put before a prompt, and the items that it came from.', {
  text,
  ids: text.array(),
})

export const SteppedSchema = RunSchema.extend({ accepted: flag, skipped: RunStepSchema.array() }).meta({
  id: 'Stepped',
  description: 'A run after an attempt to mark a step as done.',
})
