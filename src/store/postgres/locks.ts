import { CONTROL_SCOPE } from '../../events/control-events.js'
import { digest } from '../../events/digest.js'
import { RetryableError } from '../backend.js'

/** A client that hangs in a transaction would otherwise hold its locks for as long as its connection lives. */
const MAX_IDLE_MS = 60_000
/** All sessions share one table of locks, which by default has room for 64 each. */
const MAX_LOCKS = 32

const enter = (lock: string): string => `select set_config('lock_timeout', $1, true),
  set_config('idle_in_transaction_session_timeout', '${MAX_IDLE_MS}', true), ${lock}($2)`
const ENTER_BESIDE_OTHERS = enter('pg_advisory_xact_lock_shared')
const ENTER_ALONE = enter('pg_advisory_xact_lock')
const WAIT = 'select pg_advisory_xact_lock($1)'
const TRY = 'select pg_try_advisory_xact_lock($1) as taken'

/** What the locks need of their transaction's connection. */
interface Sender {
  query<Row>(sql: string, values: unknown[]): Promise<Row[]>
  enqueue(sql: string, values: unknown[]): Promise<void>
}

/**
 * One transaction's advisory locks. Each writer shares the lock of the store, and has its scopes' to itself.
 *
 * None can deadlock. A transaction waits only for its first scope and for the control scope, whose holder waits for
 * nothing. If any other lock is taken, it starts again with the whole store to itself.
 */
export class Locks {
  private readonly held = new Set<string>()

  constructor(
    private readonly connection: Sender,
    private readonly schema: string,
    private isExclusive: boolean,
  ) {}

  enter(timeoutMs: number): Promise<void> {
    // To PostgreSQL, 0 means for ever.
    const timeout = String(Math.max(1, Math.ceil(timeoutMs)))
    return this.connection.enqueue(this.isExclusive ? ENTER_ALONE : ENTER_BESIDE_OTHERS, [
      timeout,
      lockKey(this.schema),
    ])
  }

  async scope(scope: string): Promise<void> {
    if (this.isExclusive || this.held.has(scope)) return
    // Work that begins with the control scope is about to change it, which needs the whole store.
    if (this.held.size >= MAX_LOCKS || (this.held.size === 0 && scope === CONTROL_SCOPE)) return this.store()
    const key = lockKey(this.schema, scope)
    if (this.held.size === 0 || scope === CONTROL_SCOPE) await this.connection.enqueue(WAIT, [key])
    else await this.takeOrRetry(key)
    this.held.add(scope)
  }

  async store(): Promise<void> {
    if (!this.isExclusive) await this.takeOrRetry(lockKey(this.schema))
    this.isExclusive = true
  }

  private async takeOrRetry(key: string): Promise<void> {
    const [answer] = await this.connection.query<{ taken: boolean }>(TRY, [key])
    if (!answer?.taken) throw new RetryableError('contended')
  }
}

function lockKey(...names: string[]): string {
  return String(BigInt.asIntN(64, BigInt(`0x${digest('hardwon', ...names)}`)))
}
