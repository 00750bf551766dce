import { InputError } from '../../events/errors.js'
import { redact } from '../../events/redaction/redact.js'
import type { Drafts } from '../../learners/reflexes/drafts.js'
import type { ReflexMethods } from '../../learners/reflexes/index.js'
import { acceptRequest, acceptTeaching, type Teaching } from '../../learners/reflexes/intake.js'
import type { LiveTurn, ReflexDraft } from '../../learners/reflexes/perceive.js'
import type { Answer } from '../../learners/reflexes/respond.js'
import type { Taught } from '../../learners/reflexes/teach.js'
import { BOOTSTRAP_SOURCE } from '../../ledger/trust/vector.js'
import { acrossPages, batchesOf } from './paging.js'
import type { ScopedClient } from './scoped-client.js'

export function reflexMethods(client: ScopedClient, drafts: Drafts): ReflexMethods {
  const respond = async (given: string): Promise<Answer | undefined> => {
    const text = acceptRequest(given)
    return text === undefined ? undefined : client.consult('/v1/respond', { text })
  }
  const draftFor = async ({ text, session, source }: LiveTurn): Promise<ReflexDraft | undefined> => {
    const answer = (source ?? client.viewpoint.source) === BOOTSTRAP_SOURCE ? undefined : await respond(text)
    return answer && { ...answer, by: 'reflex', text, session }
  }
  return {
    teach: async (example) => client.post('/v1/teach', toSendable(example)),
    teachAll: (examples) => teachAll(client, '/v1/teach-all', examples, toSendable),
    bootstrap: (seeds) =>
      teachAll(client, '/v1/bootstrap', seeds, (seed) => ({ ...toSendable(seed), source: undefined })),
    respond,
    async feedback(judgement) {
      const { text, intent, source } = toSendable(judgement)
      return client.post('/v1/feedback', { text, intent, source, good: judgement.good })
    },
    async perceive(turn) {
      const { checkTurn } = await import('../../learners/reflexes/perceive.js')
      checkTurn(turn)
      const draft = await draftFor(turn)
      if (draft) drafts.publish(draft)
      return draft
    },
    drafts,
    async race(turn, planner, options) {
      const { raceAgainst } = await import('../../learners/reflexes/race.js')
      return raceAgainst({ draftFor, drafts }, turn, planner, options)
    },
    async reflexes(query = {}) {
      const { acceptRange } = await import('../../learners/reflexes/listing.js')
      const { intent, search, all } = query
      const filter = { intent: intent && redact(intent), search: search && redact(String(search)), all }
      return acrossPages(acceptRange(query), (page) => client.get('/v1/reflexes', { ...filter, ...page }))
    },
  }
}

function toSendable(example: Teaching): Teaching {
  const accepted = acceptTeaching(example, '')
  return { ...accepted, source: accepted.source || undefined }
}

/** Checks every example before it sends any. */
async function teachAll(
  client: ScopedClient,
  path: string,
  given: readonly Teaching[],
  accept: (example: Teaching) => Teaching,
): Promise<Taught[]> {
  if (!Array.isArray(given)) throw new InputError('The examples must be an array.')
  const accepted = Array.from(given, (example, at) => {
    try {
      return accept(example)
    } catch (error) {
      throw error instanceof InputError ? new InputError(`Example ${at + 1}: ${error.message}`) : error
    }
  })
  const taught: Taught[][] = []
  for (const examples of batchesOf(accepted)) taught.push(await client.post(path, { examples }, 'bulk'))
  return taught.flat()
}
