import { hash as hashWith, randomBytes, timingSafeEqual } from 'node:crypto'
import { CONTROL_SCOPE, ROLES, type Role } from '../../events/control-events.js'
import { InputError, NotFoundError } from '../../events/errors.js'
import { acceptName, acceptTime } from '../../events/intake.js'
import { entryFor, listsScope } from '../../events/scope-access.js'
import { type Merge, scopeNames } from '../../store/merges.js'
import type { DeepReadonly } from '../../store/tables/documents.js'
import type { Transaction } from '../../store/transaction.js'
import { requireRole, writeAs } from '../authority.js'
import type { MemoryContext } from '../context.js'
import { isTrusted } from './gate.js'
import { STORED_TOKENS, type StoredToken } from './token-fold.js'
import { isPinned } from './vector.js'

/** The source, role and scopes that a token gives its bearer. */
export interface Grant {
  /** The source of the bearer's events. Tokens may share a source, and with it their trust. */
  source: string
  role: Role
  /** The only scopes that it can read or write, such as `shop` or the family `support/*`. Absent for all. */
  scopes?: string[]
}

export interface TokenView extends Grant {
  id: string
  issuedAt: string
  expiresAt?: string
  revokedAt?: string
}

export interface TokenRequest extends Partial<Grant> {
  source: string
  expiresAt?: string
  /** Raises the source's trust until its reports pass the gate. */
  vouch?: boolean
}

export interface TokenMethods {
  /** By default for an agent, in every scope. The token is shown this once: only its hash is stored. */
  issue(request: TokenRequest): Promise<TokenView & { token: string; trusted: boolean }>
  list(): Promise<TokenView[]>
  revoke(id: string): Promise<TokenView>
  /** What a token grants now, if anything. That includes the other names of a scope that has been merged. */
  verify(token: string): Promise<TokenView | undefined>
}

const ID_BYTES = 6
const SECRET_BYTES = 32
/** The prefix lets redaction and secret scanners recognise a token. */
const TOKEN = /^hardwon_token_([\da-f]{12})_[\w-]{43}$/
const MAX_SCOPES = 1000
/** Enough good reports to lift the worst record over the default threshold, several times over. */
const MAX_VOUCHES = 100

export function tokenMethods(context: MemoryContext): TokenMethods {
  return {
    issue: (request) => writeAs(context, 'administrator', 'issue a token', (tx) => issue(context, tx, request)),
    async list() {
      requireRole(context, 'administrator', 'list tokens')
      const stored = await context.store.read((tx) => tx.control.all(STORED_TOKENS))
      const views = [...stored.values()].flatMap(({ token }) => (token ? [toView(token)] : []))
      return views.sort((a, b) => a.issuedAt.localeCompare(b.issuedAt))
    },
    revoke: (given) =>
      writeAs(context, 'administrator', 'revoke a token', async (tx) => {
        const control = await tx.scope(CONTROL_SCOPE)
        // Whoever has found a leaked token has the token at hand, and not its id.
        const id = tokenId(given) ?? acceptName(given, "token's id")
        const { token } = await control.documents.get(STORED_TOKENS, id)
        if (!token) throw new NotFoundError(`There is no token ${id}.`)
        if (!token.revokedAt) await context.ledger.appendNow(control, { type: 'revoke', source: context.source, id })
        return toView(token)
      }),
    async verify(secret) {
      const id = tokenId(secret)
      const token = id && (await context.store.read((tx) => tx.control.get(STORED_TOKENS, id))).token
      if (!token || token.revokedAt || !hasHash(secret, token.hash)) return undefined
      if (token.expiresAt && token.expiresAt <= acceptTime(undefined)) return undefined
      const view = toView(token)
      if (!view.scopes) return view
      return { ...view, scopes: withOtherNames(view.scopes, await context.store.read((tx) => tx.merges())) }
    },
  }
}

/** A token is too long to guess, so its hash needs no salt and need not be slow. */
export function mintToken(): { id: string; token: string; hash: string } {
  const id = randomBytes(ID_BYTES).toString('hex')
  const token = `hardwon_token_${id}_${randomBytes(SECRET_BYTES).toString('base64url')}`
  return { id, token, hash: hashToken(token) }
}

export function hasHash(token: string, hash: string): boolean {
  return timingSafeEqual(Buffer.from(hashToken(token)), Buffer.from(hash))
}

export function tokenId(token: string): string | undefined {
  return TOKEN.exec(token)?.[1]
}

async function issue(
  context: MemoryContext,
  tx: Transaction,
  request: TokenRequest,
): ReturnType<TokenMethods['issue']> {
  const { source: subject, role, scopes } = acceptGrant(request)
  const at = acceptTime(undefined)
  const expiresAt = request.expiresAt == null ? undefined : acceptTime(request.expiresAt)
  if (expiresAt && expiresAt <= at) throw new InputError('A token cannot expire before it is issued.')
  const { id, token, hash } = mintToken()
  const families = scopes?.some((entry) => entryFor(entry) !== entry) || undefined
  const issued = { id, hash, subject, role, scopes, families, expiresAt }
  await context.ledger.append(await tx.scope(CONTROL_SCOPE), { type: 'token', at, source: context.source, ...issued })
  for (let left = request.vouch ? MAX_VOUCHES : 0; left > 0 && !(await isTrusted(tx.control, subject)); left--)
    await context.ledger.applyTrustEvidence(tx, { source: subject })
  return { ...toView({ ...issued, issuedAt: at }), token, trusted: await isTrusted(tx.control, subject) }
}

function acceptGrant(request: TokenRequest): Grant {
  const source = acceptName(request?.source, 'source')
  const { role = 'agent', scopes } = request
  if (!ROLES.includes(role)) throw new InputError(`A role is one of: ${ROLES.join(', ')}.`)
  if (isPinned(source) && role !== 'owner')
    throw new InputError(`The source ${source} is always trusted, so only an owner's token can have it.`)
  if (scopes !== undefined && !(Array.isArray(scopes) && scopes.length > 0 && scopes.length <= MAX_SCOPES))
    throw new InputError(`A token's scopes are a list of 1 to ${MAX_SCOPES} names. Leave it out for every scope.`)
  return { source, role, scopes: scopes && [...new Set(scopes.map((scope) => acceptName(scope, 'scope')))] }
}

function withOtherNames(list: string[], merges: readonly Merge[]): string[] {
  const others = [...new Set(merges.map(({ into }) => into))]
    .map((scope) => scopeNames(merges, scope))
    .filter((names) => names.some((name) => listsScope(list, name)))
    .flatMap((names) => names.filter((name) => !listsScope(list, name)))
  return [...list, ...others.map(entryFor)]
}

function hashToken(token: string): string {
  return hashWith('sha256', token, 'hex')
}

function toView(token: DeepReadonly<StoredToken>): TokenView {
  const { id, subject, role, families, issuedAt, expiresAt, revokedAt } = token
  const scopes = token.scopes?.map((entry) => (families ? entry : entryFor(entry)))
  return { id, source: subject, role, scopes, issuedAt, expiresAt, revokedAt }
}
