import { createLocator } from '../../../events/scope.js'
import { listsScope } from '../../../events/scope-access.js'
import { exposureOf, serverUrl } from '../../../memory/remote/address.js'
import { credentialFor } from '../../../memory/remote/credentials.js'
import { Outbox } from '../../../memory/remote/outbox.js'
import { ServerClient, type TokenStatus } from '../../../memory/remote/server-client.js'
import { SPOOL_LIMITS } from '../../../store/spool.js'
import { type Check, errorCheck, okCheck, problemCheck, warningCheck } from './check.js'
import { checkDrops } from './store.js'

const DAY_MS = 24 * 60 * 60_000

/** Checks that a server answers and takes the token, tries to deliver the spool, and reports what is left in it. */
export async function checkServer(store: string, scope: string | undefined, clear = false): Promise<Check[]> {
  const checks: Check[] = []
  const report = (error: unknown): void => void checks.push(errorCheck('server', error))
  let server: ServerClient | undefined
  try {
    server = new ServerClient(credentialFor(serverUrl(store)), { caller: 'command', report })
    const identity = await server.identify()
    checks.push(...checkToken(server.url, identity, createLocator(true)({ scope }).scope))
    await new Outbox(server).close()
  } catch (error) {
    report(error)
  }
  if (!server) return checks
  server.close()
  checks.push(...checkSpool(server))
  if (clear) server.spool.forgetDrops()
  return checks
}

export function describeToken({ source, role, scopes }: TokenStatus): string {
  return `the source ${source}, with the role ${role}, in ${scopes ? `the scopes ${scopes.join(', ')}` : 'every scope'}`
}

function checkToken(url: string, identity: TokenStatus, scope: string): Check[] {
  const { source, scopes, trusted, state } = identity
  const exposure = exposureOf(url)
  const checks: (Check | false)[] = [
    okCheck('server', `${url} answers.`),
    exposure !== undefined &&
      warningCheck('server', exposure, 'Serve it with --cert and --key, or behind a proxy with TLS.'),
    state === 'frozen' && warningCheck('server', 'Its store is frozen.', 'Its owner can run `hardwon resume`.'),
    okCheck('token', `It is ${describeToken(identity)}${trusted ? ', and trusted' : ''}.`),
    !trusted &&
      warningCheck(
        'token',
        `The source ${source} is not trusted, so what it reports is kept but teaches nothing.`,
        "The store's owner can vouch for it with `hardwon trust good`.",
      ),
    !listsScope(scopes, scope) &&
      problemCheck(
        'token',
        `It has no access to the scope ${scope}, so calls here run unchecked and unrecorded.`,
        'Ask for a token with that scope, or name one of its own with --scope.',
      ),
  ]
  return checks.filter((check) => check !== false)
}

function checkSpool({ spool, identities }: ServerClient): Check[] {
  const subject = 'spool'
  const reports = spool.list()
  const others = reports.length - identities.deliverable(reports).length
  const kib = Math.ceil(reports.reduce((sum, { bytes }) => sum + bytes, 0) / 1024)
  const waiting =
    reports.length === 0
      ? okCheck(subject, 'No outcome is waiting.')
      : warningCheck(
          subject,
          `Outcomes waiting: ${reports.length} (${kib} KiB)${others > 0 ? `, ${others} of them for another token` : ''}.`,
          `They are sent once the server takes their source's token, if that is within ${SPOOL_LIMITS.ageMs / DAY_MS} days.`,
        )
  return [waiting, ...checkDrops(spool)]
}
