import { z } from 'zod'
import { extract } from '../../learners/knowledge/extract/index.js'
import { KeptOut } from '../../memory/operations/schemas/calls.js'
import { count, Extent, Nothing, queryLimit, queryNumber, text } from '../../memory/operations/schemas/common.js'
import { Candidates, EditFields, Knowledge, Status, Turn } from '../../memory/operations/schemas/knowledge.js'
import { SERVER_LIMITS } from '../limits.js'
import { type Operation, operation } from '../operation.js'

const Turns = z.strictObject({ turns: z.array(Turn) })
const Statement = z.strictObject({ text, session: text.optional() })

export const KNOWLEDGE: Operation[] = [
  operation({
    name: 'extract',
    method: 'post',
    path: '/v1/extract',
    role: 'agent',
    summary: 'The lessons, procedures and facts in some turns. Nothing is stored',
    input: Turns,
    output: z.array(Knowledge),
    run: async (_visit, { turns }) => extract(turns),
  }),
  operation({
    name: 'ingest',
    method: 'post',
    path: '/v1/ingest',
    role: 'agent',
    summary: 'Keep turns, and get the new candidates that they give',
    input: Turns,
    output: Candidates.extend({ keptOut: KeptOut }),
    async run({ memory, caller, logKeptOut }, { turns }) {
      const ingested = await memory.ingest(turns)
      logKeptOut(caller.source, ingested.keptOut)
      return ingested
    },
  }),
  operation({
    name: 'ingestInstructions',
    method: 'post',
    path: '/v1/instructions',
    role: 'agent',
    summary: 'Propose what an instruction file, such as AGENTS.md, teaches',
    input: z.strictObject({ file: text.describe('Its name, for the evidence.'), text }),
    output: Candidates,
    run: ({ memory }, instructions) => memory.ingestInstructions(instructions),
  }),
  operation({
    name: 'remember',
    method: 'post',
    path: '/v1/remember',
    role: 'agent',
    summary: 'Keep words exactly: active at once for an owner, and as a candidate for anyone else',
    input: Statement.extend({ bindings: EditFields.bindings, strict: EditFields.strict }),
    output: Knowledge,
    run: ({ memory }, remembrance) => memory.remember(remembrance),
  }),
  operation({
    name: 'propose',
    method: 'post',
    path: '/v1/propose',
    role: 'agent',
    summary: 'Keep words exactly, as a candidate',
    input: Statement,
    output: Knowledge,
    run: ({ memory }, statement) => memory.propose(statement),
  }),
  operation({
    name: 'recall',
    method: 'post',
    path: '/v1/recall',
    role: 'agent',
    summary: 'Active items, best first',
    input: z.strictObject({
      query: text,
      limit: count.min(0).max(SERVER_LIMITS.pageRows).optional(),
      embeddings: z.boolean().optional().describe('With false, full text alone.'),
    }),
    output: z.array(Knowledge),
    run: ({ memory }, { query, ...options }) => memory.recall(query, options),
  }),
  operation({
    name: 'context',
    method: 'post',
    path: '/v1/context',
    role: 'agent',
    summary: 'The procedure or few items that a prompt calls for, if any',
    input: z.strictObject({ prompt: text }),
    output: z.object({ text, ids: z.array(text) }).nullable(),
    run: ({ memory }, { prompt }) => memory.context(prompt),
  }),
  operation({
    name: 'knowledge',
    method: 'get',
    path: '/v1/knowledge',
    role: 'agent',
    summary: 'A page of items, the surest first',
    input: z.strictObject({
      status: Status.optional(),
      kind: z.enum(['lesson', 'procedure', 'fact']).optional(),
      search: text.optional().describe("Text in the item's words."),
      limit: queryLimit(100),
      offset: queryNumber.optional(),
      all: Extent.all,
    }),
    output: z.array(Knowledge),
    run: ({ memory }, query) => memory.knowledge(query),
  }),
  operation({
    name: 'embed',
    method: 'post',
    path: '/v1/embed',
    role: 'administrator',
    summary: 'Have the server fetch the embedding model, and embed every active item',
    input: Nothing,
    output: z.object({ model: text, embedded: count }),
    run: ({ memory }) => memory.embed(),
  }),
]
