import type { TokenView } from '../../ledger/trust/tokens.js'
import { fields, sections, table } from '../output/layout.js'
import { plain, time } from '../output/style.js'

export function renderTokens(tokens: TokenView[]): string {
  if (tokens.length === 0) return 'No token has been issued. `hardwon token issue SOURCE` issues one.'
  return table(tokens, [
    { title: 'id', cell: ({ id }) => id },
    { title: 'source', cell: ({ source }) => source, shrinks: true },
    { title: 'role', cell: ({ role }) => role },
    { title: 'scopes', cell: scopesOf, shrinks: true },
    { title: 'issued', cell: ({ issuedAt }) => time(issuedAt) },
    { title: 'state', cell: stateOf },
  ])
}

export function renderIssued(issued: TokenView & { token: string; trusted: boolean }): string {
  const { token, id, source, role, expiresAt, trusted } = issued
  return sections(
    token,
    fields([
      ['id', id],
      ['source', plain(source)],
      ['role', role],
      ['scopes', plain(scopesOf(issued))],
      ['expires', expiresAt && time(expiresAt)],
    ]),
    'It is shown this once. Give it to its bearer as HARDWON_TOKEN.',
    !trusted && 'Its source is not trusted yet: what it reports is kept, but teaches nothing. `--vouch` trusts it.',
  )
}

export function renderRevoked({ id, source }: TokenView): string {
  return `Revoked the token ${id}. What ${plain(source)} taught stays; \`hardwon trust bad\`, once or twice, withdraws that.`
}

function scopesOf({ scopes }: TokenView): string {
  return scopes?.join(', ') ?? 'all'
}

function stateOf({ revokedAt, expiresAt }: TokenView): string {
  if (revokedAt) return `revoked ${time(revokedAt)}`
  if (!expiresAt) return 'good'
  return `${expiresAt > new Date().toISOString() ? 'good until' : 'expired'} ${time(expiresAt)}`
}
