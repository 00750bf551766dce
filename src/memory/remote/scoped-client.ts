import { AccessError } from '../../events/errors.js'
import { redact } from '../../events/redaction/redact.js'
import { type Located, type LocationHints, type Viewpoint, withViewpointDefaults } from '../../events/scope.js'
import { MCP_SOURCE } from '../../ledger/trust/vector.js'
import type { HttpRequest, Query } from './connection.js'
import type { Outbox } from './outbox.js'
import type { ServerClient, TimeoutClass } from './server-client.js'

/** What all views of one remote memory share. */
export interface Shared {
  server: ServerClient
  outbox: Outbox
  probes: boolean
  locate(where?: LocationHints): Located
}

/** A server from one viewpoint. It settles what only this machine can see, and says it with each request. */
export class ScopedClient {
  readonly server: ServerClient
  readonly outbox: Outbox
  readonly probes: boolean

  constructor(
    private readonly shared: Shared,
    readonly viewpoint: Viewpoint,
  ) {
    // Passing over them would give the caller more than it had asked for.
    if (viewpoint.role !== undefined || viewpoint.scopes !== undefined)
      throw new AccessError("With a server, the role and the scopes are the token's, and cannot be named.")
    this.server = shared.server
    this.outbox = shared.outbox
    this.probes = shared.probes
  }

  locate(where?: LocationHints): Located {
    return this.shared.locate(withViewpointDefaults(this.viewpoint, where))
  }

  /** The query that tells the server this view's scope. */
  placement(): Query {
    const { scope } = this.viewpoint
    return scope === undefined ? { home: this.locate().scope } : { scope }
  }

  get<T>(path: string, query?: Query): Promise<T> {
    return this.send({ method: 'GET', path, query })
  }

  post<T>(path: string, body: object = {}, pace?: TimeoutClass): Promise<T> {
    return this.send({ method: 'POST', path, body }, pace)
  }

  /** Asks something that changes nothing, for an agent that is waiting. Without the server there is no answer. */
  consult<T>(path: string, body: object): Promise<T | undefined> {
    return this.server.orElse(undefined, () => this.send<T>({ method: 'POST', path, body, repeatable: true }, 'quick'))
  }

  async send<T>(request: HttpRequest, pace?: TimeoutClass): Promise<T> {
    return this.server.send(await this.placed(request), pace)
  }

  /** A request with this view's scope, unless the view names a source that is not the token's. */
  async placed(request: HttpRequest): Promise<HttpRequest> {
    const { source } = this.viewpoint
    const actual = source === undefined || source === MCP_SOURCE ? source : await this.tokenSource()
    if (actual !== source) throw new AccessError(`This token speaks as the source ${actual}, and cannot name another.`)
    return { ...request, query: { ...this.placement(), ...request.query } }
  }

  private async tokenSource(): Promise<string> {
    return (this.server.identities.own ?? (await this.server.identify())).source
  }
}

/** An id as part of a path. */
export function segment(id: string): string {
  // A lone surrogate cannot be encoded, and UTF-8 replaces it.
  return encodeURIComponent(Buffer.from(redact(String(id))).toString())
}
