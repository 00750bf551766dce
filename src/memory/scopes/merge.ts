// Merging scopes: what may be merged, and all that changes besides the two ledgers, which `move-ledger.ts` joins.

import { CONTROL_SCOPE } from '../../events/control-events.js'
import { InputError, NotFoundError, StoreError } from '../../events/errors.js'
import { acceptName } from '../../events/intake.js'
import { isProxyScope, isUserScope, parentScopes, proxyScope, splitProxyScope } from '../../events/scope.js'
import { listsScope, nameIn } from '../../events/scope-access.js'
import type { MemoryContext } from '../../ledger/context.js'
import type { LogProgress } from '../../ledger/logs.js'
import { finishRebuilds } from '../../ledger/rebuild/worker.js'
import { type TokenView, tokenMethods } from '../../ledger/trust/tokens.js'
import { FORGOTTEN_RULES } from '../../store/kept-collections.js'
import { type Merge, resolveScope, scopeNames, withMerge } from '../../store/merges.js'
import type { Transaction } from '../../store/transaction.js'
import { moveLedger } from './move-ledger.js'

export interface MergeOptions {
  /** Only tell what would change. */
  preview?: boolean
}

export interface Merged {
  into: string
  /** False for a preview. */
  applied: boolean
  /** Those that are merged, with the scopes of their MCP proxies. */
  scopes: { name: string; events: number }[]
  /** Calls and turns that were in two of the scopes, and now count once. A preview does not count them. */
  duplicates?: number
  /** The ids of the tokens that reach or inherit from only some of the scopes, and afterwards from all. */
  tokens: string[]
  /** The scopes that inherit from one of them, and afterwards do not. */
  orphans: string[]
}

interface Plan {
  /** In order. */
  merges: Merge[]
  result: Merged
}

export async function mergeScopes(
  context: MemoryContext,
  given: readonly string[],
  target: string,
  { preview = false }: MergeOptions,
): Promise<Merged> {
  if (!Array.isArray(given) || given.length === 0) throw new InputError('Name a list of one or more scopes to merge.')
  const from = given.map((name) => acceptName(name, 'scope'))
  const into = acceptName(target, 'scope')
  const tokens = await tokenMethods(context).list()
  const makePlan = (tx: Transaction): Promise<Plan> => planMerge(context, tx, { from, into, tokens })

  const planned = await context.store.read(makePlan)
  if (preview) return planned.result
  await finishRebuilds(context, new Set(planned.merges.flatMap(({ from, into }) => [from, into])))
  const merged = await context.store.write(async (tx) => {
    // First, so that on PostgreSQL no writer is left that has opened a scope under its old name.
    const control = await tx.scope(CONTROL_SCOPE)
    const { merges, result } = await makePlan(tx)
    let duplicates = 0
    for (const merge of merges) {
      duplicates += await moveScope(context, tx, merge)
      await context.ledger.appendNow(control, { type: 'merge', source: context.source, ...merge })
    }
    await renameInCursors(tx)
    return { ...result, applied: true, duplicates }
  })
  // So that `memory.scope` follows.
  await context.store.read((tx) => tx.merges())
  return merged
}

async function planMerge(
  context: MemoryContext,
  tx: Transaction,
  request: { from: string[]; into: string; tokens: TokenView[] },
): Promise<Plan> {
  const [scopes, earlier] = [await tx.scopes(), await tx.merges()]
  const into = resolveScope(earlier, request.into)
  const named = [...new Set(request.from)]
  for (const name of [...named, into])
    if (isUserScope(name)) throw new InputError(`${name} has a person's rules for all projects, and is not merged.`)
  for (const name of named) {
    const now = resolveScope(earlier, name)
    if (now !== name) throw new InputError(`The scope ${name} has already been merged into ${now}.`)
    if (!scopes.includes(name)) throw unknownScope(name)
    if (name === into) throw new InputError(`The scope ${name} cannot be merged into itself.`)
    if (projectOf(into) === name) throw new InputError(`${name} cannot be merged into the scope of its own MCP proxy.`)
  }
  if (!scopes.includes(into) && into !== resolveScope(earlier, context.locate().scope)) throw unknownScope(into)

  const proxies = scopes.filter((scope) => !named.includes(scope) && named.includes(projectOf(scope) ?? CONTROL_SCOPE))
  if (proxies.length > 0 && isProxyScope(into))
    throw new InputError(`${projectOf(proxies[0] ?? '')} has MCP proxies, so it cannot be merged into a proxy's scope.`)
  const ofProxy = (from: string): Merge => ({
    from,
    into: resolveScope(earlier, proxyScope(into, splitProxyScope(from)[1])),
  })
  // A proxy's scope goes first, since its name leads elsewhere once its project has been merged.
  const merges = [...proxies.map(ofProxy), ...named.map((from) => ({ from, into }))].sort(
    (a, b) => Number(isProxyScope(b.from)) - Number(isProxyScope(a.from)),
  )

  const moved: Merged['scopes'] = []
  for (const name of [...named, ...proxies]) moved.push({ name, events: await (await tx.scope(name)).events.lastSeq() })
  const isOrphan = (scope: string): boolean =>
    scope !== into && !moved.some(({ name }) => name === scope) && parentScopes(scope).some((up) => named.includes(up))
  return {
    merges,
    result: {
      into,
      applied: false,
      scopes: moved,
      tokens: request.tokens.filter((token) => gainsAccess(token, earlier, merges)).map(({ id }) => id),
      orphans: scopes.filter(isOrphan),
    },
  }
}

function projectOf(scope: string): string | undefined {
  return isProxyScope(scope) ? splitProxyScope(scope)[0] : undefined
}

function unknownScope(name: string): NotFoundError {
  return new NotFoundError(`There is no scope ${name}. \`hardwon scopes\` lists them.`)
}

function gainsAccess({ scopes, revokedAt, expiresAt }: TokenView, earlier: readonly Merge[], merges: Merge[]): boolean {
  if (!scopes || revokedAt || (expiresAt && expiresAt <= new Date().toISOString())) return false
  const reaches = (scope: string): boolean => scopeNames(earlier, scope).some((name) => listsScope(scopes, name))
  const all = merges.reduce(withMerge, earlier)
  const inherited = scopes.flatMap((entry) => parentScopes(resolveScope(all, nameIn(entry))))
  return merges.some(({ from, into }) => (reaches(from) ? !reaches(into) : reaches(into) || inherited.includes(into)))
}

/** Returns the number of duplicates. */
async function moveScope({ ledger }: MemoryContext, tx: Transaction, merge: Merge): Promise<number> {
  const [from, into] = [await tx.scope(merge.from), await tx.scope(merge.into)]
  for (const data of [from, into]) {
    if ((await data.state()).pending)
      throw new StoreError(`A rebuild of the scope ${data.scope} has just begun, so nothing was merged. Try again.`)
  }
  const duplicates = await moveLedger(ledger, from, into)
  const forgotten = await into.documents.edit(FORGOTTEN_RULES)
  Object.assign(forgotten, { ...(await from.documents.get(FORGOTTEN_RULES)), ...forgotten })
  await from.deleteScope()
  return duplicates
}

/** Each log's progress names the scopes that it went to. */
async function renameInCursors(tx: Transaction): Promise<void> {
  const { logCursors } = tx
  const merges = await tx.merges()
  for (let page = await logCursors.page(); page.length > 0; page = await logCursors.page(page.at(-1))) {
    for (const row of page) {
      const progress: LogProgress = JSON.parse(row.body)
      const scopes = [...new Set(progress.scopes.map((name) => resolveScope(merges, name)))]
      if (progress.scopes.some((name) => !scopes.includes(name)))
        await logCursors.load({ ...row, body: JSON.stringify({ ...progress, scopes }) })
    }
  }
}
