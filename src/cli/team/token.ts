import { type Command, Option } from 'commander'
import type { Role } from '../../events/control-events.js'
import type { TokenView } from '../../ledger/trust/tokens.js'
import { globalsOf, memoryAction } from '../context.js'
import { positiveInteger } from '../options.js'
import { fields, sections, table } from '../output/layout.js'
import { plain, time } from '../output/style.js'

interface IssueFlags {
  role: Role
  scopes?: string[]
  days?: number
  vouch?: boolean
}

const DAY_MS = 86_400_000
/** A century keeps the year to four digits. */
const MAX_DAYS = 36_500

export function registerToken(program: Command): void {
  const token = program.command('token').description("issue, list and revoke a server's tokens")

  token
    .command('list', { isDefault: true })
    .description('list every token that has been issued')
    .action(memoryAction((memory) => memory.tokens.list(), renderTokens))

  token
    .command('issue')
    .description('issue a token; with --scope or --scopes it reaches only those')
    .argument('<source>', 'the source that its holder reports as')
    .addOption(new Option('--role <role>', 'what it may do').choices(['agent', 'reviewer', 'owner']).default('agent'))
    .option('--scopes <names...>', "the scopes that it can read and write, such as shop or 'support/*' (default: all)")
    .option('--days <number>', 'let it expire after this many days', positiveInteger)
    .option('--vouch', 'trust the source, so that what it reports is learned from at once')
    .action(
      memoryAction((memory, source: string, { role, vouch, days, ...flags }: IssueFlags, command: Command) => {
        const { scope } = globalsOf(command)
        const scopes = scope === undefined ? flags.scopes : [scope, ...(flags.scopes ?? [])]
        const expiresAt = days ? new Date(Date.now() + Math.min(days, MAX_DAYS) * DAY_MS).toISOString() : undefined
        return memory.tokens.issue({ source, role, scopes, expiresAt, vouch })
      }, renderIssued),
    )

  token
    .command('revoke')
    .description('revoke a token, at once and on every server')
    .argument('<id>', 'its id, or the token itself')
    .action(memoryAction((memory, id: string) => memory.tokens.revoke(id), renderRevoked))
}

function renderTokens(tokens: TokenView[]): string {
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

function renderIssued(issued: TokenView & { token: string; trusted: boolean }): string {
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

function renderRevoked({ id, source }: TokenView): string {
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
