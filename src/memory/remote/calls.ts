import { randomUUID } from 'node:crypto'
import { acceptCall } from '../../calls/accept.js'
import type { Call, ResourceVersions } from '../../events/call.js'
import { acceptTime, acceptVersions, optionalName } from '../../events/intake.js'
import { isThisMachine, thisMachine } from '../../events/machine.js'
import { redactValue } from '../../events/redaction/redact.js'
import type { Advice } from '../../learners/failures/advice.js'
import type { CheckOptions } from '../../learners/failures/check.js'
import { classifyWithoutStore } from '../../learners/failures/classify/classify.js'
import { acceptOutcome } from '../../learners/failures/classify/kept-output.js'
import { guard } from '../../learners/failures/guard.js'
import { type ProbeRequest, type ProbeResult, probeHere } from '../../learners/failures/probe.js'
import type { Recorded } from '../../learners/failures/record.js'
import type { Memory } from '../memory.js'
import { foreignAnswer } from './errors.js'
import type { OutcomeReport } from './outbox.js'
import type { ScopedClient } from './scoped-client.js'

type CallMethods = Pick<Memory, 'check' | 'preview' | 'record' | 'guard'>

const PASS = { action: 'pass' } as const
/** A check first spends this share of its timeout on the spool, which may hold the outcome that retires a rule. */
const BACKLOG_SHARE = 0.25

export function remoteCallMethods(client: ScopedClient): CallMethods {
  const { server, outbox } = client
  let session: string | undefined
  const ownSession = (): string => {
    session ??= randomUUID()
    return session
  }
  const methods: CallMethods = {
    async check(given, options = {}) {
      const call = sendableCall(client, given)
      await outbox.catchUp(server.timeoutMs * BACKLOG_SHARE)
      return server.orElse(PASS, () => ask(client, 'check', call, options))
    },
    async preview(given, options = {}) {
      const call = sendableCall(client, given)
      await outbox.catchUp(server.timeoutMs)
      return ask(client, 'preview', call, options)
    },
    async record(given, result, options) {
      const call = sendableCall(client, given)
      const report = {
        call,
        result: acceptOutcome(given, call, result),
        delivery: optionalName(options?.delivery, 'delivery'),
      }
      return (await outbox.deliver(report)) ?? verdictOnly(report)
    },
    guard: (tool, fn, options) => guard(methods, tool, fn, { ...options, session: options?.session ?? ownSession }),
  }
  return methods
}

/** A call as it may leave this machine: bounded, redacted, and with all that the server cannot see filled in. */
export function sendableCall(client: ScopedClient, given: Call, remote?: string): Call {
  const locate = ({ scope, cwd }: Call): ReturnType<ScopedClient['locate']> => client.locate({ scope, cwd, remote })
  const { call, scope, source, at } = acceptCall(given, locate, client.viewpoint.source ?? '')
  const machine = call.machine ?? (client.probes ? thisMachine() : undefined)
  const { misdated, ...sent } = call
  // The server has to see a future time for itself, to know that it is not the call's.
  return { ...sent, scope, at: misdated ? acceptTime(given.at) : at, machine, source: source || undefined }
}

function runsHere({ probes }: ScopedClient, { machine }: Call): boolean {
  return probes && machine !== undefined && isThisMachine(machine)
}

/** Asks about a call, and answers the server's questions about this machine. */
async function ask(
  client: ScopedClient,
  name: 'check' | 'preview',
  call: Call,
  options: CheckOptions,
): Promise<Advice> {
  const { server } = client
  const { inspect, look = runsHere(client, call) ? probeHere : undefined } = options
  const asks = [...(look ? ['findings' as const] : []), ...(inspect ? ['basis' as const] : [])]
  const seen: { findings?: ProbeResult[]; basis?: ResourceVersions } = {}
  for (;;) {
    const answer = await server.send(name, { call, asks, ...seen })
    if (answer?.action === 'pass' || answer?.action === 'note' || answer?.action === 'hold') return answer
    const { sought, names } = answer?.action === 'ask' ? answer : {}
    if (look && sought && !seen.findings)
      seen.findings = redactValue(await look(sought as ProbeRequest[])) as ProbeResult[]
    else if (inspect && names && !seen.basis) seen.basis = acceptVersions(await inspect(names)) ?? {}
    else throw foreignAnswer(server.url)
  }
}

/** The verdict needs no store. Advice does, so there is none. */
function verdictOnly(report: OutcomeReport): Recorded {
  return { verdict: { class: classifyWithoutStore(report) }, advice: PASS }
}
