import { InputError } from '../../events/errors.js'
import { acceptViewpoint, createLocator, type Viewpoint } from '../../events/scope.js'
import type { CallerMode, Memory, OpenOptions } from '../memory.js'
import { orWrittenRule } from '../overview.js'
import { exposureOf, serverUrl } from './address.js'
import { remoteCallMethods, remoteEnforcementMethods } from './calls.js'
import { credentialFor } from './credentials.js'
import {
  remoteControlMethods,
  remoteKnowledgeMethods,
  remoteReflexMethods,
  remoteRuleMethods,
} from './custom-methods.js'
import { RemoteDrafts } from './drafts.js'
import { remoteHoldMethods } from './holds.js'
import { remoteLogMethods } from './logs.js'
import { Outbox } from './outbox.js'
import { type RemoteParts, ScopedClient } from './scoped-client.js'
import { ServerClient } from './server-client.js'
import { tableMethods } from './table-methods.js'

/** A memory that is kept by a server. For a program this makes no request, unless it is to change the trust policy. */
export async function openServer(store: string, options: OpenOptions, mode: CallerMode): Promise<Memory> {
  const { probes = true, without = [] } = options
  if (without.length > 0) throw new InputError('Features can be switched off only for the store :memory:.')
  const server = new ServerClient(credentialFor(serverUrl(store), options.token), mode)
  if (mode.caller === 'hook') limitDnsWait(server.timeoutMs)
  const parts = { server, outbox: new Outbox(server), probes, locate: createLocator(probes), merged: new Map() }
  const memory = createMemory(parts, new RemoteDrafts(server), acceptViewpoint(options))
  // A hook would say it at every call. `init` and `doctor` say it instead.
  const exposure = mode.caller === 'hook' ? undefined : exposureOf(server.url)
  if (exposure) server.report(new Error(exposure))
  try {
    // A command compares `memory.scope` with the scopes of items. If this fails, its next request says why.
    if (mode.caller === 'command') await memory.scopes.names().catch(() => {})
    if (options.trust) await memory.trust.policy(options.trust)
    return memory
  } catch (error) {
    server.close()
    throw error
  }
}

/** Node cannot exit while a name is being looked up, and glibc by default waits 10 s for each silent name server. */
function limitDnsWait(timeoutMs: number): void {
  process.env.RES_OPTIONS = `${process.env.RES_OPTIONS ?? ''} timeout:${Math.ceil(timeoutMs / 1000)} attempts:1`
}

/** It fails to compile if a method of `Memory` is neither in the table nor written by hand. */
function createMemory(parts: RemoteParts, drafts: RemoteDrafts, viewpoint: Viewpoint): Memory {
  const client = new ScopedClient(parts, viewpoint)
  const table = tableMethods(client)
  const enforcement = remoteEnforcementMethods(client)
  return {
    ...table,
    ...enforcement,
    why: (id, options) => orWrittenRule(table.why(id, options), id, enforcement),
    ...remoteCallMethods(client),
    ...remoteRuleMethods(table),
    ...remoteHoldMethods(client, table),
    ...remoteKnowledgeMethods(client, table),
    ...remoteReflexMethods(client, table, drafts.forClient(client)),
    ...remoteControlMethods(client, table),
    logs: remoteLogMethods(client),
    namedScope: viewpoint.scope,
    scopes: {
      ...table.scopes,
      async names() {
        const { scope } = client.locate()
        const names = await table.scopes.names()
        parts.merged.set(scope, names[0] ?? scope)
        return names
      },
    },
    get scope() {
      const { scope } = client.locate()
      return parts.merged.get(scope) ?? scope
    },
    with: (other) => createMemory(parts, drafts, acceptViewpoint(other, viewpoint)),
    async close() {
      await Promise.all([drafts.close(), parts.outbox.close()])
      parts.server.close()
    },
  }
}
