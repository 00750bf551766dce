import { z } from 'zod'
import { AccessError } from '../../events/errors.js'
import { isPinned } from '../../ledger/trust/vector.js'
import { Nothing, text } from '../../memory/operations/schemas/common.js'
import { HEADERS, HttpError } from '../errors.js'
import { SERVER_LIMITS } from '../limits.js'
import { type Operation, operation, rawOperation, type Visit } from '../operation.js'

/** Keeps proxies from closing a quiet stream. The token is checked again each time. */
const HEARTBEAT_MS = 15_000
/** A draft is a proposed answer, and every subscriber on every replica gets a copy. */
const MAX_DRAFT_CHARS = 64 * 1024

export function draftOperations(draining: AbortSignal): Operation[] {
  const openStreams = new Map<string, number>()
  const count = (id: string, by: number): unknown => openStreams.set(id, (openStreams.get(id) ?? 0) + by)
  return [
    rawOperation({
      name: 'drafts',
      method: 'get',
      path: '/v1/drafts',
      role: 'agent',
      summary:
        "The scope's drafts from now on, as server-sent events named draft. An agent hears only its own source's",
      input: Nothing,
      gives: 'text/event-stream',
      async respond(visit, _input, { method }) {
        const headers = { ...HEADERS, 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' }
        if (method === 'HEAD') return new Response(null, { headers })
        const { id } = visit.caller
        if ((openStreams.get(id) ?? 0) >= SERVER_LIMITS.streams)
          throw new HttpError('rate_limited', `A token may hold ${SERVER_LIMITS.streams} streams open.`)
        const stream = streamOf(visit, draining, () => count(id, -1))
        count(id, 1)
        return new Response(stream, { headers })
      },
    }),
    operation({
      name: 'publishDraft',
      method: 'post',
      path: '/v1/drafts',
      role: 'agent',
      summary: "Publish a planner's draft, which may carry fields of its own",
      input: z.strictObject({
        draft: z.looseObject({ by: text.optional(), text: text.optional(), session: text.optional() }),
      }),
      output: z.object({}),
      async run({ memory, caller }, { draft }) {
        // Subscribers take such a draft to have passed the trust gate.
        if (draft.by === 'reflex' && !isPinned(caller.source))
          throw new AccessError('Only a reflex publishes as reflex. Give the planner a name of its own.')
        if (JSON.stringify(draft).length > MAX_DRAFT_CHARS)
          throw new HttpError('too_large', `A draft may be ${MAX_DRAFT_CHARS} characters of JSON.`)
        memory.drafts.publish(draft)
        return {}
      },
    }),
  ]
}

function streamOf({ memory, caller }: Visit, draining: AbortSignal, onEnd: () => void): ReadableStream<Uint8Array> {
  let controller: ReadableStreamDefaultController<Uint8Array>
  let hasEnded = false
  const send = (frame: string): void => {
    if (hasEnded) return
    if ((controller.desiredSize ?? 0) > 0) controller.enqueue(Buffer.from(frame))
    else close()
  }
  const unsubscribe = memory.drafts.subscribe((draft) => send(`event: draft\ndata: ${JSON.stringify(draft)}\n\n`))
  const heartbeat = setInterval(async () => {
    // A store that is briefly away says nothing against the token.
    if (await caller.isCurrent().catch(() => true)) send(': alive\n\n')
    else close()
  }, HEARTBEAT_MS)
  const end = (): void => {
    if (hasEnded) return
    hasEnded = true
    unsubscribe()
    clearInterval(heartbeat)
    draining.removeEventListener('abort', close)
    onEnd()
  }
  function close(): void {
    if (!hasEnded) controller.close()
    end()
  }
  const start = async (given: typeof controller): Promise<void> => {
    controller = given
    draining.addEventListener('abort', close)
    // Once the store has answered anything, it is listening for other replicas' drafts.
    await memory.logs.isFrozen().catch(() => undefined)
    send(': subscribed\n\n')
    if (draining.aborted) close()
  }
  return new ReadableStream({ start, cancel: end }, { highWaterMark: SERVER_LIMITS.backlog })
}
