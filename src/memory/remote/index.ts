import { InputError } from '../../events/errors.js'
import { acceptViewpoint, createLocator, type Viewpoint } from '../../events/scope.js'
import type { CallerMode, Memory, OpenOptions } from '../local.js'
import type { MemoryStatus } from '../overview.js'
import { exposureOf, serverUrl } from './address.js'
import { callMethods } from './calls.js'
import { controlMethods, tokenMethods, trustMethods } from './control.js'
import { credentialFor } from './credentials.js'
import { RemoteDrafts } from './drafts.js'
import { knowledgeMethods } from './knowledge.js'
import { logMethods } from './logs.js'
import { Outbox } from './outbox.js'
import { reflexMethods } from './reflexes.js'
import { ruleMethods } from './rules.js'
import { ScopedClient, type Shared, segment } from './scoped-client.js'
import { ServerClient } from './server-client.js'
import { upkeepMethods } from './upkeep.js'

/** A memory that is kept by a server. Unless it is to change the trust policy, this makes no request. */
export async function openServer(store: string, options: OpenOptions, mode: CallerMode = {}): Promise<Memory> {
  const { probes = true, without = [] } = options
  if (without.length > 0) throw new InputError('Features can be switched off only for the store :memory:.')
  const server = new ServerClient(credentialFor(serverUrl(store), options.token), mode)
  if (mode.caller === 'hook') hurryResolver(server.timeoutMs)
  const shared = {
    server,
    outbox: new Outbox(server),
    topics: new RemoteDrafts(server),
    probes,
    locate: createLocator(probes),
  }
  const memory = assemble(shared, acceptViewpoint(options))
  // A hook would say it at every call. `init` and `doctor` say it instead.
  const exposure = mode.caller === 'hook' ? undefined : exposureOf(server.url)
  if (exposure) server.report(new Error(exposure))
  try {
    if (options.trust) await memory.trust.policy(options.trust)
    return memory
  } catch (error) {
    server.close()
    throw error
  }
}

/** Node cannot exit while a name is being looked up, and glibc by default waits 10 s for each silent name server. */
function hurryResolver(timeoutMs: number): void {
  process.env.RES_OPTIONS = `${process.env.RES_OPTIONS ?? ''} timeout:${Math.ceil(timeoutMs / 1000)} attempts:1`
}

function assemble(shared: Shared & { topics: RemoteDrafts }, viewpoint: Viewpoint): Memory {
  const { server, outbox, topics } = shared
  const client = new ScopedClient(shared, viewpoint)
  return {
    ...callMethods(client),
    ...ruleMethods(client),
    ...knowledgeMethods(client),
    ...reflexMethods(client, topics.draftsOf(client)),
    ...controlMethods(client),
    ...upkeepMethods(client),
    trust: trustMethods(client),
    tokens: tokenMethods(client),
    logs: logMethods(client),
    namedScope: viewpoint.scope,
    get scope() {
      return client.locate().scope
    },
    with: (other) => assemble(shared, acceptViewpoint(other, viewpoint)),
    why: (id, options) => client.get(`/v1/why/${segment(id)}`, { session: options?.session }),
    async status() {
      const status = await client.get<MemoryStatus>('/v1/status')
      return { ...status, store: { ...status.store, location: server.url } }
    },
    rebuild: () => client.post('/v1/rebuild', {}, 'long'),
    async close() {
      await Promise.all([topics.close(), outbox.close()])
      server.close()
    },
  }
}
