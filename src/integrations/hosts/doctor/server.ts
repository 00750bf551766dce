import { messageOf } from '../../../events/errors.js'
import { createLocator } from '../../../events/scope.js'
import { exposureOf, serverUrl } from '../../../memory/remote/address.js'
import { credentialFor } from '../../../memory/remote/credentials.js'
import { Outbox } from '../../../memory/remote/outbox.js'
import { ServerClient, type TokenStatus } from '../../../memory/remote/server-client.js'
import { SPOOL_LIMITS } from '../../../store/spool.js'
import { cureFor } from '../hook/remedies.js'
import type { Check } from './check.js'
import { checkDrops } from './store.js'

const DAY_MS = 24 * 60 * 60_000

/** Whether a server answers, what it makes of the token, and what still waits for it after a try at delivering that. */
export async function checkServer(store: string, scope: string | undefined, clear = false): Promise<Check[]> {
  const checks: Check[] = []
  const complain = (error: unknown): void =>
    void checks.push({
      subject: 'server',
      status: 'problem',
      detail: messageOf(error),
      cure: cureFor(messageOf(error)),
    })
  let server: ServerClient | undefined
  try {
    server = new ServerClient(credentialFor(serverUrl(store)), { caller: 'command', report: complain })
    const identity = await server.identify()
    checks.push(...standingOf(server.url, identity, createLocator(true)({ scope }).scope))
    await new Outbox(server).close()
  } catch (error) {
    complain(error)
  }
  if (!server) return checks
  server.close()
  checks.push(...checkSpool(server))
  if (clear) server.spool.forgetDrops()
  return checks
}

export function describeBearer({ source, role, scopes }: TokenStatus): string {
  return `the source ${source}, with the role ${role}, in ${scopes ? `the scopes ${scopes.join(', ')}` : 'every scope'}`
}

function standingOf(url: string, identity: TokenStatus, scope: string): Check[] {
  const { source, scopes, trusted, state } = identity
  const exposure = exposureOf(url)
  const warning = (subject: string, detail: string, cure: string): Check => ({
    subject,
    status: 'warning',
    detail,
    cure,
  })
  const checks: (Check | false)[] = [
    { subject: 'server', status: 'ok', detail: `${url} answers.` },
    exposure !== undefined &&
      warning('server', exposure, 'Serve it with --cert and --key, or behind a proxy with TLS.'),
    state === 'frozen' && warning('server', 'Its store is frozen.', 'Its owner can run `hardwon resume`.'),
    { subject: 'token', status: 'ok', detail: `It is ${describeBearer(identity)}${trusted ? ', and trusted' : ''}.` },
    !trusted &&
      warning(
        'token',
        `The source ${source} is not trusted, so what it reports is kept but teaches nothing.`,
        "The store's owner can vouch for it with `hardwon trust good`.",
      ),
    !(scopes?.includes(scope) ?? true) && {
      subject: 'token',
      status: 'problem',
      detail: `It has no access to the scope ${scope}, so calls here run unchecked and unrecorded.`,
      cure: 'Ask for a token with that scope, or name one of its own with --scope.',
    },
  ]
  return checks.filter((check) => check !== false)
}

function checkSpool({ spool, identities }: ServerClient): Check[] {
  const subject = 'spool'
  const reports = spool.list()
  const others = reports.length - identities.deliverable(reports).length
  const kib = Math.ceil(reports.reduce((sum, { bytes }) => sum + bytes, 0) / 1024)
  const waiting: Check =
    reports.length === 0
      ? { subject, status: 'ok', detail: 'No outcome is waiting.' }
      : {
          subject,
          status: 'warning',
          detail: `Outcomes waiting: ${reports.length} (${kib} KiB)${others > 0 ? `, ${others} of them for another token` : ''}.`,
          cure: `They are sent once the server takes their source's token, if that is within ${SPOOL_LIMITS.ageMs / DAY_MS} days.`,
        }
  return [waiting, ...checkDrops(spool)]
}
