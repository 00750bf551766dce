import type { TokenEvent } from '../../events/control-events.js'
import type { LedgerEvent } from '../../events/events.js'
import type { Collection } from '../../store/tables/documents.js'
import type { ScopeStore } from '../../store/transaction.js'

export type StoredToken = Omit<TokenEvent, 'type'> & { issuedAt: string; revokedAt?: string }

/** In the control scope, by id. No rollback reaches it, so none brings a revoked token back. */
export const STORED_TOKENS: Collection<{ token?: StoredToken }> = { name: 'token', empty: () => ({}) }

export async function foldTokens({ documents }: ScopeStore, event: LedgerEvent): Promise<undefined> {
  if (event.type === 'token') {
    const { id, hash, subject, role, scopes, families, expiresAt, at } = event
    const stored = await documents.edit(STORED_TOKENS, id)
    stored.token = { id, hash, subject, role, scopes, families, expiresAt, issuedAt: at }
  } else if (event.type === 'revoke') {
    const { token } = await documents.edit(STORED_TOKENS, event.id)
    if (token) token.revokedAt = event.at
  }
}
