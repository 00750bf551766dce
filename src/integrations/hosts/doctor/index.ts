import { existsSync } from 'node:fs'
import { redact } from '../../../events/redaction/redact.js'
import { isServer } from '../../../memory/remote/address.js'
import { credentialFile } from '../../../memory/remote/credentials.js'
import { defaultStore } from '../../../store/default-location.js'
import { clearHookErrors, type HookError, readHookErrors } from '../hook/error-log.js'
import { remedyFor } from '../hook/remedies.js'
import type { Places } from '../host.js'
import type { Check } from './check.js'
import { checkHooks, type NamedStore } from './hooks.js'
import { checkRules } from './rules.js'
import { checkServer } from './server.js'
import { checkRuleSources } from './sources.js'
import { checkSpools, checkStore } from './store.js'

export interface DoctorReport {
  /** No check found a problem. Past errors do not count: their cause may be gone. */
  ok: boolean
  checks: Check[]
  /** The latest first. Errors with the same host and message are one, dated by the last. */
  errors: (HookError & { count: number; cure: string })[]
}

export interface DoctorOptions {
  store?: string
  scope?: string
  /** Forget past errors and drops once they have been gathered. */
  clear?: boolean
}

const RECENT_MS = 7 * 24 * 60 * 60_000
const MAX_ERRORS = 10

/** Checks the store, the hooks, each host's trust in them and the rules file, and gathers recent hook errors. */
export async function diagnose(places: Places, { store, scope, clear }: DoctorOptions): Promise<DoctorReport> {
  const hooks = await checkHooks(places)
  const named = store === undefined ? [...new Map(hooks.stores.map((each) => [each.store, each])).values()] : []
  const stores = named.length > 0 ? named : [{ store: store ?? defaultStore() }]
  const checkOne = async (each: NamedStore): Promise<Check[]> => {
    // A project's settings are other people's text, so no address in them is contacted unless the user has logged in to it.
    if (named.length > 0 && each.store.includes('://') && !existsSync(credentialFile(each.store)))
      return [notContacted(each)]
    const found = isServer(each.store)
      ? await checkServer(each.store, scope ?? each.scope, clear)
      : [await checkStore(each.store), ...checkSpools(each.store, clear)]
    if (found.some(({ status }) => status === 'problem')) return found
    return [...found, ...(await checkRuleSources(each.store, scope ?? each.scope, places.project))]
  }
  const checks = [...(await Promise.all(stores.map(checkOne))).flat(), ...hooks.checks, ...(await checkRules(places))]
  const errors = recentErrors()
  if (clear) clearHookErrors()
  return { ok: checks.every(({ status }) => status !== 'problem'), checks, errors }
}

function notContacted({ store }: NamedStore): Check {
  const isLocked = isServer(store) && !process.env.HARDWON_TOKEN
  return {
    subject: 'store',
    status: isLocked ? 'problem' : 'warning',
    detail: `The hooks use ${redact(store)}, for which nothing is saved, so it was not contacted.`,
    cure: `If you trust it, ${isServer(store) ? 'run `hardwon login`' : 'run `hardwon doctor --store`'} with that URL.`,
  }
}

function recentErrors(): DoctorReport['errors'] {
  const grouped = new Map<string, DoctorReport['errors'][number]>()
  for (const error of readHookErrors().reverse()) {
    if (Date.now() - Date.parse(error.at) > RECENT_MS) continue
    const key = `${error.host} ${error.message}`
    const group = grouped.get(key) ?? { ...error, count: 0, cure: remedyFor(error.message) }
    grouped.set(key, { ...group, count: group.count + 1 })
  }
  return [...grouped.values()].slice(0, MAX_ERRORS)
}
