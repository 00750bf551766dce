import { LRUCache } from 'lru-cache'
import { LOCAL_SOURCE } from '../events/events.js'
import { nameIn } from '../events/scope-access.js'
import { type Grant, hasHash, mintToken, tokenId } from '../ledger/trust/tokens.js'
import type { LocalMemory } from '../memory/memory.js'
import { HttpError } from './errors.js'
import { SERVER_LIMITS } from './limits.js'

/** Whoever sent a valid token. */
export interface Caller extends Grant {
  id: string
  /** It started this server, and shares its machine, its folder and its user. */
  isParent?: boolean
  /** It has the owner's token of a server that looks at this machine. */
  seesMachine?: boolean
  /** Whether the token is still valid. */
  isCurrent(): Promise<boolean>
}

/** The scopes that a request names. */
interface Placement {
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
  private readonly views = new LRUCache<string, LocalMemory>({ max: MAX_VIEWS })
  private readonly verify: LocalMemory['tokens']['verify']

  constructor(
    private readonly memory: LocalMemory,
    /** For a request that names no scope, with a token that names none either. */
    private readonly defaults: Placement,
    hasStartToken: boolean,
    /** What the owner's token stands for. */
    private readonly owner: Pick<Caller, 'isParent' | 'seesMachine'>,
  ) {
    this.start = hasStartToken ? mintToken() : undefined
    this.startToken = this.start?.token
    this.verify = coalesced((token) => memory.tokens.verify(token))
  }

  async identify(authorization: string | undefined): Promise<Caller> {
    const token = BEARER.exec(authorization ?? '')?.[1]
    if (!token) throw new HttpError('unauthorized', 'Send a token, as "Authorization: Bearer TOKEN".', CHALLENGE)
    const { start } = this
    if (start && tokenId(token) === start.id && hasHash(token, start.hash))
      return {
        id: start.id,
        source: LOCAL_SOURCE,
        role: 'owner',
        ...this.owner,
        isCurrent: async () => true,
      }
    const grant = await this.verify(token)
    if (!grant) throw new HttpError('unauthorized', 'The token is unknown, expired or revoked.', CHALLENGE)
    const { id, source, role, scopes } = grant
    return { id, source, role, scopes, isCurrent: async () => (await this.verify(token)) !== undefined }
  }

  /** The store as the caller may see it. Throws if the request names a scope that the caller has no access to. */
  memoryFor({ id, source, role, scopes }: Caller, named: Placement): LocalMemory {
    // A merge adds to a token's scopes.
    const key = JSON.stringify([id, scopes, named.scope, named.home])
    const known = this.views.get(key)
    if (known) return known
    const fallback = scopes ? { home: scopes.map(nameIn)[0], personal: false } : this.defaults
    const placement = named.scope === undefined && named.home === undefined ? fallback : named
    // Only a caller that works in a folder sends `home`, even beside a `scope`.
    const view = this.memory.with({
      ...placement,
      ...(named.home !== undefined && { personal: true }),
      source,
      role,
      scopes,
    })
    this.views.set(key, view)
    return view
  }
}

/** A bucket for each token, which fills at `rate` requests a second. Each replica keeps its own. */
export function rateLimiter(rate: number): (tokenId: string) => void {
  const capacity = rate * SERVER_LIMITS.burstSeconds
  const buckets = new Map<string, { left: number; at: number }>()
  return (tokenId) => {
    const now = performance.now()
    const bucket = buckets.get(tokenId) ?? { left: capacity, at: now }
    buckets.set(tokenId, bucket)
    bucket.left = Math.min(capacity, bucket.left + ((now - bucket.at) / 1000) * rate)
    bucket.at = now
    if (bucket.left < 1)
      throw new HttpError('rate_limited', `A token may make ${rate} requests a second.`, { 'retry-after': '1' })
    bucket.left--
  }
}

/**
 * Lets concurrent callers share one look-up. A caller that arrives during a look-up waits for the next one, so, unlike
 * a cache, it never gets an answer from before it asked.
 */
export function coalesced<Value>(lookUp: (key: string) => Promise<Value>): (key: string) => Promise<Value> {
  const queues = new Map<string, { running: Promise<unknown>; next?: Promise<Value> }>()
  const start = (key: string): Promise<Value> => {
    const running = lookUp(key)
    const queue = { running: running.then(settle, settle), next: undefined }
    function settle(): void {
      if (!queue.next) queues.delete(key)
    }
    queues.set(key, queue)
    return running
  }
  return (key) => {
    const queue = queues.get(key)
    if (!queue) return start(key)
    queue.next ??= queue.running.then(() => start(key))
    return queue.next
  }
}
