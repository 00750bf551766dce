import { LOCAL_SOURCE } from '../events/events.js'
import { type Grant, hasHash, mintToken, tokenId } from '../ledger/trust/tokens.js'
import type { Memory } from '../memory/local.js'
import { Problem } from './errors.js'
import { shared } from './share.js'

/** The bearer of a good token. */
export interface Caller extends Grant {
  id: string
  /** Whether the token is still good. */
  isCurrent(): Promise<boolean>
}

/** The scopes that a request names. */
export interface Placement {
  scope?: string
  home?: string
}

const BEARER = /^Bearer +(\S+)$/i
const CHALLENGE = { 'www-authenticate': 'Bearer' }
/** Making a view costs as much as a check, so they are kept. */
const MAX_VIEWS = 10_000

/** Whether a caller is an owner of every scope, and so may know how the server is set up. */
export function isAdministrator(caller: Caller | undefined): boolean {
  return caller?.role === 'owner' && caller.scopes === undefined
}

/** Turns tokens into callers, and callers into views of the store. */
export class Callers {
  /** The owner's token for this process. It is stored nowhere, so it ends when the process does. */
  readonly startToken: string | undefined
  private readonly start: ReturnType<typeof mintToken> | undefined
  private readonly views = new Map<string, Memory>()
  private readonly verify: Memory['tokens']['verify']

  constructor(
    private readonly memory: Memory,
    /** For a request that names no scope, with a token that names none either. */
    private readonly defaults: Placement,
    hasStartToken: boolean,
  ) {
    this.start = hasStartToken ? mintToken() : undefined
    this.startToken = this.start?.token
    this.verify = shared((token) => memory.tokens.verify(token))
  }

  async identify(authorization: string | undefined): Promise<Caller> {
    const token = BEARER.exec(authorization ?? '')?.[1]
    if (!token) throw new Problem('unauthorized', 'Send a token, as "Authorization: Bearer TOKEN".', CHALLENGE)
    const { start } = this
    if (start && tokenId(token) === start.id && hasHash(token, start.hash))
      return { id: start.id, source: LOCAL_SOURCE, role: 'owner', isCurrent: async () => true }
    const grant = await this.verify(token)
    if (!grant) throw new Problem('unauthorized', 'The token is unknown, expired or revoked.', CHALLENGE)
    const { id, source, role, scopes } = grant
    return { id, source, role, scopes, isCurrent: async () => (await this.verify(token)) !== undefined }
  }

  /** Throws if the request names a scope that the caller has no access to. */
  viewOf({ id, source, role, scopes }: Caller, named: Placement): Memory {
    const key = JSON.stringify([id, named.scope, named.home])
    const known = this.views.get(key)
    if (known) return known
    const fallback = scopes ? { home: scopes[0] } : this.defaults
    const placement = named.scope === undefined && named.home === undefined ? fallback : named
    const view = this.memory.with({ ...placement, source, role, scopes })
    if (this.views.size >= MAX_VIEWS) this.views.clear()
    this.views.set(key, view)
    return view
  }
}
