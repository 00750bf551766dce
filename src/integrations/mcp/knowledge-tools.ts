import type { McpServer } from '@modelcontextprotocol/server'
import { z } from 'zod'
import { ownBlock, whyHint } from '../../events/own-words.js'
import { renderKnowledge } from '../../learners/knowledge/render.js'
import type { Knowledge } from '../../learners/knowledge/types.js'
import type { Memory } from '../../memory/local.js'
import { ADDS, MAX_REPLY_CHARS, READS, reply, structuredReply } from './reply.js'

/** A few items get read; a page of them gets skimmed. */
const DEFAULT_ITEMS = 5
const MAX_ITEMS = 20
/** Leaves room for the marks around the items, and the count of those left out. */
const MAX_ITEMS_CHARS = MAX_REPLY_CHARS - 200

/** `recall` and `propose`. */
export function registerKnowledgeTools(server: McpServer, memory: Memory, session: () => string): void {
  server.registerTool(
    'recall',
    {
      title: 'Recall what the user has said',
      description:
        'Find the lessons, procedures and facts that the user has approved for this project, best match first. Ask ' +
        'before a task such as a deploy, a migration or a release. A procedure comes whole, with its steps in order ' +
        'and its warnings.',
      inputSchema: z.strictObject({
        query: z.string().min(1).describe('The task or topic, in a few words, such as "deploy to staging".'),
        limit: z.int().min(1).max(MAX_ITEMS).default(DEFAULT_ITEMS),
      }),
      annotations: READS,
    },
    async ({ query, limit }) => reply(listOf(await memory.recall(query, { limit }))),
  )

  server.registerTool(
    'propose',
    {
      title: 'Propose something to remember',
      description:
        "Propose one lesson, procedure or fact for later sessions, in the user's own words where you can. Keep the " +
        'reason with the rule: "Run the migrations before deploying, or the API returns 500s". It has no effect, and ' +
        'is not recalled, until the user approves it with `hardwon review`.',
      inputSchema: z.strictObject({
        text: z.string().min(1).describe('It must make sense without this conversation.'),
      }),
      outputSchema: z.object({ id: z.string(), kind: z.string(), status: z.string() }),
      annotations: { ...ADDS, idempotentHint: true },
    },
    async ({ text }) => {
      const { id, kind, status } = await memory.propose({ text, session: session() })
      return structuredReply({ id, kind, status })
    },
  )
}

/** Items that do not fit are left out whole: half a procedure is worse than none. */
function listOf(items: Knowledge[]): string {
  if (items.length === 0) return 'Nothing is remembered about that.'
  const shown: string[] = []
  let length = 0
  for (const item of items) {
    const text = `${renderKnowledge(item)}\n${whyHint(item.id)}\n`
    length += text.length + 1
    if (length > MAX_ITEMS_CHARS && shown.length > 0) break
    shown.push(text)
  }
  if (shown.length < items.length) shown.push(`${items.length - shown.length} more did not fit. Ask more narrowly.`)
  return ownBlock(shown.join('\n').trimEnd())
}
