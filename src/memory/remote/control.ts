import { acceptName } from '../../events/intake.js'
import type { CheckpointMethods } from '../../ledger/rebuild/checkpoints.js'
import type { FreezeMethods } from '../../ledger/trust/freeze.js'
import type { TrustMethods } from '../../ledger/trust/sources.js'
import type { TokenMethods } from '../../ledger/trust/tokens.js'
import { AuthError } from './errors.js'
import { type ScopedClient, segment } from './scoped-client.js'
import type { TokenStatus } from './server-client.js'

export function controlMethods(client: ScopedClient): FreezeMethods & CheckpointMethods {
  const named = (name: string): string => acceptName(name, "checkpoint's name")
  return {
    freeze: async () => void (await client.post('/v1/freeze')),
    resume: async () => void (await client.post('/v1/resume')),
    checkpoint: async (name) => client.post('/v1/checkpoints', { name: named(name) }),
    checkpoints: () => client.get('/v1/checkpoints'),
    rollback: async (name, { preview } = {}) => client.post('/v1/rollback', { name: named(name), preview }, 'long'),
    undoRollback: ({ preview } = {}) => client.post('/v1/rollback/undo', { preview }, 'long'),
  }
}

export function trustMethods(client: ScopedClient): TrustMethods {
  const named = (source: string): { source: string } => ({ source: acceptName(source, 'source') })
  return {
    get: async (source) => client.get('/v1/trust', named(source)),
    report: async (source, verdict) => client.post('/v1/trust/report', { ...named(source), verdict }, 'long'),
    list: () => client.get('/v1/trust/sources'),
    show: async (source) => client.get('/v1/trust/evidence', named(source)),
    admit: async (source) => client.post('/v1/trust/admit', named(source), 'long'),
    policy: (changes = {}) =>
      Object.values(changes).some((value) => value !== undefined)
        ? client.post('/v1/trust/policy', changes)
        : client.get('/v1/trust/policy'),
  }
}

export function tokenMethods(client: ScopedClient): TokenMethods {
  const idOf = async (token: string): Promise<string | undefined> =>
    (await import('../../ledger/trust/tokens.js')).tokenId(token)
  const list: TokenMethods['list'] = () => client.get('/v1/tokens')
  return {
    issue: (request) => client.post('/v1/tokens', request),
    list,
    // A token in a path would end up in the logs of proxies.
    revoke: async (id) => client.send({ method: 'DELETE', path: `/v1/tokens/${segment((await idOf(id)) ?? id)}` }),
    async verify(token) {
      const [id, issued] = [await idOf(token), await list()]
      if (id === undefined) return undefined
      const bearer = await client.server
        .send<TokenStatus>({ method: 'GET', path: '/v1/me', token })
        .catch((error) => (error instanceof AuthError ? undefined : Promise.reject(error)))
      return issued.find((each) => each.id === bearer?.id)
    },
  }
}
