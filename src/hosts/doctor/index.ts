import { type HookError, hookErrors } from '../error-log.js'
import type { Places } from '../host.js'
import type { Check } from './check.js'
import { cureFor } from './cures.js'
import { checkHooks } from './hooks.js'
import { checkStore } from './store.js'

export interface Diagnosis {
  /** No check found a problem. Past errors do not count: their cause may be gone. */
  ok: boolean
  checks: Check[]
  /** The latest first. Errors with the same host and message are one, dated by the last. */
  errors: (HookError & { count: number; cure: string })[]
}

const RECENT_MS = 7 * 24 * 60 * 60_000
const MAX_ERRORS = 10

/** Checks the store, the hooks and each host's trust in them, and gathers recent hook errors. */
export async function diagnose(places: Places, store: string | undefined): Promise<Diagnosis> {
  const hooks = await checkHooks(places)
  // A project's settings are other people's text, so only a local file that they name is looked at.
  const named = hooks.stores.filter((each) => !each.includes('://'))
  const stores = store === undefined && named.length > 0 ? [...new Set(named)] : [store]
  const checks = [...(await Promise.all(stores.map((each) => checkStore(each)))), ...hooks.checks]
  return { ok: checks.every(({ status }) => status !== 'problem'), checks, errors: recentErrors() }
}

function recentErrors(): Diagnosis['errors'] {
  const grouped = new Map<string, Diagnosis['errors'][number]>()
  for (const error of hookErrors().reverse()) {
    if (Date.now() - Date.parse(error.at) > RECENT_MS) continue
    const key = `${error.host} ${error.message}`
    const group = grouped.get(key) ?? { ...error, count: 0, cure: cureFor(error.message) }
    grouped.set(key, { ...group, count: group.count + 1 })
  }
  return [...grouped.values()].slice(0, MAX_ERRORS)
}
