import { randomUUID } from 'node:crypto'
import { acceptCall, fillInBranch } from '../../calls/accept.js'
import { actionsOf } from '../../calls/actions/index.js'
import { FINISH_KEY } from '../../calls/bindings/keys.js'
import type { Call } from '../../events/call.js'
import { acceptTime, optionalFlag, optionalName } from '../../events/intake.js'
import { isThisMachine, thisMachine } from '../../events/machine.js'
import type { LocationHints } from '../../events/scope.js'
import { keysOf, type WrittenAdvice } from '../../learners/enforcement/enforcer.js'
import { acceptSessionMoment, type EnforcementMethods, type SessionMoment } from '../../learners/enforcement/index.js'
import { type CallerOptions, type CallerView, callerViewAt } from '../../learners/enforcement/questions.js'
import type { Advice } from '../../learners/failures/advice.js'
import type { CheckOptions } from '../../learners/failures/check.js'
import { classifyWithoutStore } from '../../learners/failures/classify/classify.js'
import { acceptOutcome } from '../../learners/failures/classify/kept-output.js'
import { guard } from '../../learners/failures/guard.js'
import { probeHere } from '../../learners/failures/probe.js'
import type { Recorded } from '../../learners/failures/record.js'
import type { CallMethods } from '../calls.js'
import type { QueryFields } from '../operations/index.js'
import { foreignAnswer } from './errors.js'
import type { OutcomeReport } from './outbox.js'
import { sendAnswering, sendableRules } from './questions.js'
import type { ScopedClient } from './scoped-client.js'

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
      return server.orElse(PASS, () => ask(client, 'check', call, withCaller(client, given, options)))
    },
    async preview(given, options = {}) {
      const call = sendableCall(client, given)
      await outbox.catchUp(server.timeoutMs)
      return ask(client, 'preview', call, withCaller(client, given, options))
    },
    async record(given, result, options) {
      const call = sendableCall(client, given)
      const report = {
        call,
        result: acceptOutcome(given, call, result),
        delivery: optionalName(options?.delivery, 'delivery'),
        ...(await rulesFor(call, withCaller(client, given, options).caller)),
      }
      return (await outbox.deliver(report, client.homeAt(call.scope))) ?? verdictOnly(report)
    },
    guard: (tool, fn, options) => guard(methods, tool, fn, { ...options, session: options?.session ?? ownSession }),
  }
  return methods
}

export function remoteEnforcementMethods(client: ScopedClient): EnforcementMethods {
  const { server, outbox } = client
  const prepare = async (given: SessionMoment): Promise<{ moment: SessionMoment; placement: QueryFields }> => {
    const moment = acceptSessionMoment(given)
    const { scope } = client.locate(given)
    const placement = { scope, home: client.homeAt(scope) }
    await outbox.catchUp(server.timeoutMs * BACKLOG_SHARE)
    return { moment, placement }
  }
  return {
    async finish(turn, given) {
      const { moment, placement } = await prepare(turn)
      const options = withCaller(client, turn, given)
      const shadow = optionalFlag(turn.shadow, 'shadow')
      const request = { ...moment, shadow, ...(await sendableRules(options.caller, [FINISH_KEY])) }
      return server.orElse<WrittenAdvice | typeof PASS>(PASS, async () =>
        acceptAdvice<WrittenAdvice | typeof PASS>(
          client,
          await sendAnswering(server, options, (offered) =>
            server.send('finish', { ...request, ...offered }, { placement }),
          ),
        ),
      )
    },
    async compacted(session) {
      const { moment, placement } = await prepare(session)
      await server.orElse(null, () => server.send('compacted', moment, { placement }))
    },
    async writtenRules(given) {
      const options = withCaller(client, {}, given)
      const rules = await sendableRules(options.caller)
      return sendAnswering(server, options, (offered) => client.send('writtenRules', { ...rules, ...offered }))
    },
  }
}

function withCaller<Options extends CallerOptions>(
  { probes, viewpoint }: ScopedClient,
  given: Partial<Call>,
  options: Options | undefined,
): Partial<Options> & Required<CallerOptions> {
  const caller = options?.caller ?? callerViewAt({ probes, cwd: viewpoint.cwd, namedScope: viewpoint.scope }, given)
  return { ...(options as Options), caller }
}

/** A call as it may leave this machine: bounded, redacted, and with all that the server cannot see filled in. */
export function sendableCall(client: ScopedClient, given: Call, log?: LocationHints): Call {
  const locate = ({ scope, cwd }: Call): ReturnType<ScopedClient['locate']> => client.locate(log ?? { scope, cwd })
  const { call, scope, source, at } = acceptCall(given, locate, client.viewpoint.source ?? '')
  if (client.probes && !log) fillInBranch(call)
  const machine = call.machine ?? (client.probes ? thisMachine() : undefined)
  const { misdated, ...sent } = call
  const shadow = optionalFlag(given.shadow, 'shadow')
  // The server has to see a future time for itself, to know that it is not the call's.
  return { ...sent, scope, at: misdated ? acceptTime(given.at) : at, machine, source: source || undefined, shadow }
}

function runsHere({ probes }: ScopedClient, { machine }: Call): boolean {
  return probes && machine !== undefined && isThisMachine(machine)
}

/** Asks about a call, and answers the server's questions about this machine. */
async function ask(
  client: ScopedClient,
  name: 'check' | 'preview',
  call: Call,
  options: CheckOptions & Required<CallerOptions>,
): Promise<Advice> {
  const { server } = client
  const { look = runsHere(client, call) ? async (requests) => probeHere(requests) : undefined, caller } = options
  const rules = await rulesFor(call, caller)
  const answer = await sendAnswering(server, { ...options, look }, (offered) =>
    server.send(
      name,
      { call, remind: options.remind, ...rules, ...offered },
      { placement: { home: client.homeAt(call.scope) } },
    ),
  )
  return acceptAdvice(client, answer)
}

function acceptAdvice<Given extends Advice>({ server }: ScopedClient, answer: unknown): Given {
  const advice = answer as Given
  if (!['pass', 'note', 'hold'].includes(advice?.action)) throw foreignAnswer(server.url)
  return advice
}

function rulesFor(call: Call, caller: CallerView): ReturnType<typeof sendableRules> {
  return sendableRules(caller, keysOf(actionsOf(call, { checkouts: [] })))
}

/** The verdict needs no store. Advice does, so there is none. */
function verdictOnly(report: OutcomeReport): Recorded {
  return { verdict: { class: classifyWithoutStore(report) }, advice: PASS }
}
