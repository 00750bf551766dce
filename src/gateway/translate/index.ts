import type { Db } from 'mongodb'
import { Refusal } from './errors.js'

export { Refusal, SqlError } from './errors.js'

/** A translated statement. */
export interface Plan {
  collection: string
  writes: boolean
}

/** Translates one SQL statement. No construct is translated yet. */
export async function translate(_sql: string, _params: readonly unknown[] = []): Promise<Plan> {
  throw new Refusal('statement')
}

/** Runs a translated statement. No construct is translated yet. */
export async function runPlan(
  _db: Db,
  _plan: Plan,
  _limits: { maxTimeMS: number; maxRows: number },
): Promise<{ rows: Record<string, unknown>[]; rowCount: number; truncated: boolean }> {
  throw new Refusal('statement')
}
