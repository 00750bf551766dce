import { z } from 'zod'
import { flag, strictModel, text } from './common.js'

const texts = z.union([text, z.array(text)]).optional()

export const ActionPatternSchema = strictModel(
  'ActionPattern',
  'Things that an agent does. It matches if any of its subjects does and all of its limits do.',
  {
    run: texts.describe('Subject: a command as it is typed, with any further arguments.'),
    read: texts.describe('Subject: globs of paths that are read.'),
    change: texts.describe('Subject: globs of paths that are edited, created or deleted.'),
    create: texts.describe('Subject: globs of paths that are created.'),
    delete: texts.describe('Subject: globs of paths that are deleted or moved away.'),
    commit: texts.describe('Subject: globs of paths that are staged or committed.'),
    tool: texts.describe("Subject: a tool's name."),
    sql: texts.describe('Subject: the opening of a statement, such as `DELETE FROM accounts`.'),
    bare: flag.optional().describe('Limit: the command has no operands but those in `run`.'),
    in: texts.describe('Limit: the folder that the command runs in. `.` is the top of the checkout.'),
    branch: texts.describe('Limit: the branch that the command pushes to or creates, else the current one.'),
    args: z.record(text, text).optional().describe("Limit: values of a tool's arguments."),
    text: text.optional().describe('Limit: a regular expression in the added lines, message, statement or arguments.'),
    code: text.optional().describe('Limit: as `text`, outside comments and strings.'),
    title: text.optional().describe("Limit: as `text`, in a commit's first line or a pull request's title."),
  },
)

const patterns = z.union([text, ActionPatternSchema, z.array(z.union([text, ActionPatternSchema]))])

export const CheckBindingSchema = strictModel(
  'Check',
  'When a rule comes up, and at most one condition. With none, it must not happen. A string is short for `run`.',
  {
    type: z.literal('check'),
    when: patterns.describe('It comes up at any of these, or with `finish` at the end of a turn.'),
    except: patterns.optional().describe('It does not come up at any of these.'),
    after: patterns.optional().describe('It comes up only once the session has done one of these.'),
    within: texts.describe('It is only for work on these paths.'),
    instead: text.optional().describe('Condition: this command is used in its place.'),
    asked: z
      .union([z.literal(true), z.array(text)])
      .optional()
      .describe("Condition: the user's latest message asks for it. Words are other ways to ask."),
    passed: patterns
      .optional()
      .describe('Condition: all of these have passed since `after` last happened, or else since code last changed.'),
    done: patterns.optional().describe('Condition: all of these have happened at some time in the session.'),
    remind: z.literal(true).optional().describe("Nothing is checked. The rule's words are shown, once a session."),
  },
)

export const SHORT_BINDING_SCHEMAS = [
  strictModel('Forbid', 'Holds a command.', { type: z.literal('forbid'), command: text, instead: text.optional() }),
  strictModel('Require', 'Holds a command that lacks a flag.', {
    type: z.literal('require'),
    command: text,
    flag: text,
  }),
  strictModel('Order', 'Holds the command `before` until `first` has passed.', {
    type: z.literal('order'),
    first: text,
    before: text,
  }),
] as const

export const BindingSchema = z
  .union([...SHORT_BINDING_SCHEMAS, CheckBindingSchema])
  .meta({ id: 'Binding', description: 'What an item means for calls.' })

const ExampleCallSchema = z.union([
  text,
  z.strictObject({ fail: text }),
  z.strictObject({ read: text }),
  z.strictObject({ edit: text, text: text.optional() }),
  z.strictObject({ write: text, text: text.optional() }),
  z.strictObject({ sql: text }),
  z.strictObject({ tool: text, args: z.record(text, z.unknown()).optional() }),
])

export const RuleExampleSchema = strictModel('RuleExample', 'A short session. Its last call is the one judged.', {
  expect: z.enum(['hold', 'remind', 'pass']),
  calls: z.array(ExampleCallSchema).describe('A string is a shell command that succeeds, or `finish`.'),
  said: text.optional().describe("The user's message."),
  branch: text.optional(),
})
