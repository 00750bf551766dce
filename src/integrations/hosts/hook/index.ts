import { existsSync } from 'node:fs'
import { InputError, messageOf, UnwritableError } from '../../../events/errors.js'
import { redact } from '../../../events/redaction/redact.js'
import { rulesFileWork } from '../../../learners/enforcement/file/index.js'
import { open, openAs } from '../../../memory/open.js'
import { isServer } from '../../../memory/remote/address.js'
import { defaultStore } from '../../../store/default-location.js'
import { mayExitUnclosed } from '../../../store/sqlite/backend.js'
import { parseObject } from '../../fields.js'
import { claudeCodeHost } from '../claude-code.js'
import type { HookEvent, Host } from '../host.js'
import { hostNamed, senderOf } from '../index.js'
import { blockStop, parseHookEvent, SELF_TEST } from '../protocol.js'
import type { HookArguments } from './arguments.js'
import { awaitRecordings, forgetReadRules, noteReadRules } from './background.js'
import { handleEvent } from './handle-event.js'
import { isInstalledIn } from './installed.js'
import { noticeFields } from './notice.js'

// The entry of the hook's bundle, which launch.ts loads.

export { cacheRulesOnDisk } from '../../../learners/enforcement/file/index.js'

export interface HookOutput {
  /** The JSON to print. Undefined means no opinion. */
  answer?: object
  /** A label for the path taken through the code, for the code cache. Undefined if it is not worth caching. */
  path?: string
}

/**
 * How long to wait for another process's lock. A write that gives up is spooled, or read from the transcript later. A
 * check waits this long only if the store cannot even be read, as while another process migrates it.
 */
const LOCK_WAIT_MS: Record<HookEvent['kind'], number> = {
  start: 150,
  compaction: 150,
  prompt: 70,
  reply: 70,
  before: 1000,
  after: 150,
  turnEnd: 150,
}
const TIDY_MS = 150

/**
 * Answers one event, in a process that exits next. `report` takes the errors that do not spoil the answer; the rest
 * are thrown.
 */
export async function runHook(
  args: HookArguments,
  input: string,
  report: (error: unknown) => void,
): Promise<HookOutput> {
  const named = hostNamed(args.host)
  // Cursor on Windows opens its input with a byte order mark.
  const payload = parseObject(input.trim())
  if (!payload) throw new InputError("The hook's input is not a JSON object.")
  if (payload.hook_event_name === SELF_TEST.event) return selfTest(args.store ?? defaultStore())
  const host = senderOf(payload, named)
  // The hooks of claude-agent-sdk.ts have this session.
  if (host === claudeCodeHost && process.env.HARDWON_IN_PROCESS) return { path: 'ignored' }
  await host.awaitLog?.(payload)
  const event = parseHookEvent(host, payload)
  // A plugin's hooks, and Claude Code's in another host, give way to the host's own, or all would be said twice.
  if (!event || ((args.isPlugin || host !== named) && isInstalledIn(host, event.cwd))) return { path: 'ignored' }
  if (event.kind === 'before') event.reminds = args.mode === 'check' && host === named

  const { store = defaultStore(), scope } = args
  const isFile = existsSync(store)
  const isNewStore = !isFile && !store.includes('://')
  const options = { store, scope, cwd: event.cwd, lockTimeoutMs: LOCK_WAIT_MS[event.kind] }
  const memory = await openAs({ caller: 'hook', report }, options).catch(async (error: unknown) => {
    if (event.kind !== 'after') throw error
    const { spoolUnopened } = await import('./spool.js')
    spoolUnopened(options, event.calls, error)
    // A locked store is not reported as an error: the calls are in the spool, and a later hook stores them.
    if (!(error instanceof UnwritableError && error.reason === 'locked')) throw error
  })
  if (!memory) return {}
  try {
    if (args.mode !== 'background') await awaitRecordings()
    if (event.kind !== 'before' && args.mode !== 'background') forgetReadRules()
    const { response, corrections = [] } = await handleEvent(memory, event, report)
    const [finished] = event.kind === 'after' && args.mode === 'background' && host === named ? event.calls : []
    // The memory has the rules of where the call began, and a `cd` may have led to another checkout.
    if (finished && event.cwd === payload.cwd) await noteReadRules(memory, finished.call).catch(report)
    if (host.tidiesAt.includes(event.kind)) await memory.tidy({ budgetMs: TIDY_MS }).catch(report)
    const isRare = isNewStore || rulesFileWork() === 'compiled'
    const answer = response && answerer(host, event)(response, payload)
    const notice = noticeFields(host, response, corrections)
    return {
      answer: notice ? { ...answer, ...notice } : answer,
      path: isRare ? undefined : [host.name, ...pathParts(event), rulesFileWork(), response?.kind].join('-'),
    }
  } finally {
    // Closing a SQLite store waits for the disk, which a tool call should not.
    const isCall = event.kind === 'before' || event.kind === 'after'
    if (!(isCall && isFile && mayExitUnclosed(store))) await memory.close()
  }
}

function answerer({ answer, answerAtStop = blockStop }: Host, { kind }: HookEvent): Host['answer'] {
  return kind === 'turnEnd' ? answerAtStop : answer
}

/** An error as it may be logged. */
export function redactError(error: unknown): string {
  return redact(messageOf(error))
}

async function selfTest(store: string): Promise<HookOutput> {
  if (!isServer(store)) await (await open({ store: ':memory:' })).close()
  return { answer: SELF_TEST.answer, path: 'ignored' }
}

function pathParts(event: HookEvent): unknown[] {
  if (event.kind !== 'before' && event.kind !== 'after') return [event.kind]
  const { call, result } = event.kind === 'before' ? { ...event, result: undefined } : (event.calls[0] ?? {})
  const { command } = Object(call?.input)
  // Commits and edits bring up most written rules, each through code of its own.
  const isGuarded =
    typeof command === 'string' ? command.includes('git commit') : /edit|write|replace/i.test(call?.tool ?? '')
  return [event.kind, command !== undefined, isGuarded, result?.ok]
}
