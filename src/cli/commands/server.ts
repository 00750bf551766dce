import { type Command, InvalidArgumentError, Option } from 'commander'
import type { Role } from '../../events/control-events.js'
import { collect, globalsOf, positiveInteger, print, withMemory } from '../context.js'
import type { ServeFlags } from '../serving.js'

const views = (): Promise<typeof import('../views/tokens.js')> => import('../views/tokens.js')
const DAY_MS = 86_400_000
/** A century keeps the year to four digits. */
const MAX_DAYS = 36_500

export function registerServer(program: Command): void {
  program
    .command('serve')
    .description('serve the store over HTTP, for a team or for other languages')
    .option('--port <number>', '0 takes any free one (default: 7319, or any if that is taken)', port)
    .option('--host <address>', 'the address to listen on (default: loopback)')
    .option('--allow-host <name>', 'a name by which clients reach it; repeat it for each', collect)
    .option('--cert <file>', 'a certificate in PEM, to serve HTTPS')
    .option('--key <file>', "the certificate's key")
    .option('--rate <number>', 'requests a second for each token (default: 1000)', positiveInteger)
    .option('--no-start-token', "print no owner's token, and take only those that were issued")
    .option('--attached', 'stop when standard input closes, as it does when a parent process dies')
    .action(async (flags: ServeFlags, command: Command) => {
      const { serveUntilStopped } = await import('../serving.js')
      await serveUntilStopped(flags, globalsOf(command))
    })
  registerTokens(program.command('token').description("issue, list and revoke a server's tokens"))
}

function registerTokens(token: Command): void {
  token
    .command('list', { isDefault: true })
    .description('every token that has been issued')
    .action(async (_flags: object, command: Command) => {
      await print(command, await withMemory(command, (memory) => memory.tokens.list()), (await views()).renderTokens)
    })

  token
    .command('issue')
    .description('issue a token; with --scope or --scopes it reaches only those')
    .argument('<source>', 'whose events its bearer reports')
    .addOption(new Option('--role <role>', 'what it may do').choices(['agent', 'reviewer', 'owner']).default('agent'))
    .option('--scopes <names...>', 'the scopes that it can read and write (default: all)')
    .option('--days <number>', 'let it expire after this many days', positiveInteger)
    .option('--vouch', 'trust the source, so that what it reports is learned from at once')
    .action(async (source: string, flags: IssueFlags, command: Command) => {
      const { scope } = globalsOf(command)
      const { role, vouch, days } = flags
      const scopes = scope === undefined ? flags.scopes : [scope, ...(flags.scopes ?? [])]
      const expiresAt = days ? new Date(Date.now() + Math.min(days, MAX_DAYS) * DAY_MS).toISOString() : undefined
      const issued = await withMemory(command, (memory) =>
        memory.tokens.issue({ source, role, scopes, expiresAt, vouch }),
      )
      await print(command, issued, (await views()).renderIssued)
    })

  token
    .command('revoke')
    .description('revoke a token, at once and on every server')
    .argument('<id>', 'its id, or the token itself')
    .action(async (id: string, _flags: object, command: Command) => {
      const revoked = await withMemory(command, (memory) => memory.tokens.revoke(id))
      await print(command, revoked, (await views()).renderRevoked)
    })
}

interface IssueFlags {
  role: Role
  scopes?: string[]
  days?: number
  vouch?: boolean
}

/** Parses a port's number. */
export function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('It must be from 0 to 65535.')
  return Number(text)
}
