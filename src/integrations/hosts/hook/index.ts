import { existsSync } from 'node:fs'
import { InputError, messageOf } from '../../../events/errors.js'
import { redact } from '../../../events/redaction/redact.js'
import { isServer } from '../../../memory/remote/address.js'
import { defaultStore } from '../../../store/default-location.js'
import { mayExitUnclosed } from '../../../store/sqlite/backend.js'
import { parseObject } from '../../fields.js'
import type { Moment } from '../host.js'
import { HOSTS } from '../index.js'
import { SELF_TEST } from '../protocol.js'
import type { HookArguments } from './arguments.js'

// The entry of the hook's bundle.

export interface Response {
  /** Nothing means no opinion. */
  answer?: object
  /** Names the way that was taken through the code, in one of a few dozen words. Nothing if it is not worth caching. */
  path?: string
}

/**
 * What cannot be written is spooled, or read from the transcript later. A check waits longer only for a store that
 * cannot even be read, as while another process migrates it.
 */
const LOCK_WAIT_MS: Record<Moment['kind'], number> = { start: 150, prompt: 70, before: 1000, after: 150, rest: 70 }
const TIDY_MS = 150

/**
 * Answers one event, in a process that exits next. `report` takes the errors that do not spoil the answer; the rest
 * are thrown.
 */
export async function respond(args: HookArguments, input: string, report: (error: unknown) => void): Promise<Response> {
  const named = HOSTS.find(({ name }) => name === args.host)
  if (!named)
    throw new InputError(`"${args.host}" is no host. Use one of: ${HOSTS.map(({ name }) => name).join(', ')}.`)
  // Cursor on Windows opens its input with a byte order mark.
  const payload = parseObject(input.trim())
  if (!payload) throw new InputError("The hook's input is not a JSON object.")
  if (payload.hook_event_name === SELF_TEST.event) return selfTest(args.store ?? defaultStore())
  const host = named.actualHost ? named.actualHost(payload) : named
  const moment = host?.read(payload)
  if (!host || !moment) return { path: 'ignored' }

  const [{ openAs }, { meet }] = await Promise.all([import('../../../memory/open.js'), import('./handle-event.js')])
  const { store = defaultStore(), scope } = args
  const isFile = existsSync(store)
  const isNewStore = !isFile && !store.includes('://')
  const options = { store, scope, cwd: moment.cwd, lockTimeoutMs: LOCK_WAIT_MS[moment.kind] }
  const memory = await openAs({ caller: 'hook', report }, options).catch(async (error: unknown) => {
    if (moment.kind === 'after') await (await import('./spool.js')).spoolUnopened(options, moment.outcomes, error)
    throw error
  })
  try {
    const speech = await meet(memory, moment, report)
    if (host.tidiesAt.includes(moment.kind)) await memory.tidy({ budgetMs: TIDY_MS }).catch(report)
    return {
      answer: speech && host.answer(speech, payload),
      path: isNewStore ? undefined : [host.name, ...shapeOf(moment), speech?.kind].join('-'),
    }
  } finally {
    const isCall = moment.kind === 'before' || moment.kind === 'after'
    if (!(isCall && isFile && mayExitUnclosed(store))) await memory.close()
  }
}

/** An error as it may be logged. */
export function describe(error: unknown): string {
  return redact(messageOf(error))
}

async function selfTest(store: string): Promise<Response> {
  const { open } = await import('../../../memory/open.js')
  if (!isServer(store)) await (await open({ store: ':memory:' })).close()
  return { answer: SELF_TEST.answer, path: 'ignored' }
}

function shapeOf(moment: Moment): unknown[] {
  if (moment.kind !== 'before' && moment.kind !== 'after') return [moment.kind]
  const { call, result } = moment.kind === 'before' ? { ...moment, result: undefined } : (moment.outcomes[0] ?? {})
  return [moment.kind, 'command' in Object(call?.input), result?.ok]
}
