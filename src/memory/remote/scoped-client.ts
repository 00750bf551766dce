import { AccessError } from '../../events/errors.js'
import {
  isDatabaseScope,
  isPersonal,
  type Located,
  type LocationHints,
  type Viewpoint,
  withViewpointDefaults,
} from '../../events/scope.js'
import { MCP_SOURCE } from '../../ledger/trust/vector.js'
import type { OperationName, OperationTypes, QueryFields } from '../operations/index.js'
import type { Outbox } from './outbox.js'
import type { SendOptions, ServerClient } from './server-client.js'

/** What all viewpoints of one remote memory share. */
export interface RemoteParts {
  server: ServerClient
  outbox: Outbox
  probes: boolean
  /** The scope that a name leads to, where the server has said. */
  merged: Map<string, string>
  locate(where?: LocationHints): Located
}

/** A server from one viewpoint. It works out the scope, which only this machine can see, and sends it with each request. */
export class ScopedClient {
  readonly server: ServerClient
  readonly outbox: Outbox
  readonly probes: boolean

  constructor(
    private readonly parts: RemoteParts,
    readonly viewpoint: Viewpoint,
  ) {
    // Ignoring them would give the caller more access than it asked for.
    if (viewpoint.role !== undefined || viewpoint.scopes !== undefined)
      throw new AccessError("With a server, the role and the scopes are the token's, and cannot be named.")
    this.server = parts.server
    this.outbox = parts.outbox
    this.probes = parts.probes
  }

  locate(where?: LocationHints): Located {
    return this.parts.locate(withViewpointDefaults(this.viewpoint, where))
  }

  /** Sends the input as it is, so the caller must have redacted it. */
  async send<Name extends OperationName>(
    name: Name,
    input: OperationTypes[Name]['sent'],
    options?: SendOptions,
  ): Promise<OperationTypes[Name]['result']> {
    return this.server.send(name, input, { ...options, placement: await this.placement() })
  }

  /** The query that tells the server the scope. Throws if the viewpoint names a source that is not the token's. */
  async placement(): Promise<QueryFields> {
    const { source, scope } = this.viewpoint
    const actual = source === undefined || source === MCP_SOURCE ? source : await this.tokenSource()
    if (actual !== source) throw new AccessError(`This token speaks as the source ${actual}, and cannot name another.`)
    const own = this.locate().scope
    const home = this.homeAt(own)
    return { scope: scope ?? (home ? undefined : own), home }
  }

  /** Sent as `home`, it tells the server that the user's global rules apply in a scope, or a project's in a database. */
  homeAt(scope: string | undefined): string | undefined {
    if (!isPersonal(this.viewpoint)) return undefined
    const own = this.locate().scope
    return scope === own || isDatabaseScope(scope ?? '') ? own : undefined
  }

  private async tokenSource(): Promise<string> {
    return (this.server.identities.own ?? (await this.server.identify())).source
  }
}
