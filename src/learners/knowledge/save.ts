import type { ScopeStore } from '../../store/scope-store.js'
import { type Dossier, itemOf } from './dossier.js'
import { programOf } from './enforce/match.js'
import { watchPrerequisites } from './enforce/prerequisites.js'
import { termsOf } from './recall/terms.js'
import type { KnownItem } from './types.js'

/** Changes a dossier and stores it. Only an active item can be recalled or hold a call, so only it is indexed. */
export async function save(data: ScopeStore, dossier: Dossier, change?: () => void): Promise<void> {
  const before = itemOf(dossier, data.scope)
  change?.()
  const after = itemOf(dossier, data.scope)
  const { id, kind, status, confidence } = after
  await data.knowledge.put({ id, kind, status, confidence, seq: dossier.seq, gist: dossier.gist ?? null }, dossier)
  if (effectOf(before) === effectOf(after)) return
  if (before.status === 'active') await withdraw(data, before)
  if (after.status === 'active') await enact(data, after, dossier.seq)
}

/** Takes an item out of the scope's knowledge. */
export async function discard(data: ScopeStore, dossier: Dossier): Promise<void> {
  const item = itemOf(dossier, data.scope)
  if (item.status === 'active') await withdraw(data, item)
  await data.knowledge.delete(item.id)
}

function effectOf({ status, text, bindings }: KnownItem): string {
  return status === 'active' ? JSON.stringify([text, bindings]) : ''
}

async function enact(data: ScopeStore, { id, text, bindings = [] }: KnownItem, seq: number): Promise<void> {
  await data.knowledge.search.add({ id, seq, terms: termsOf(text) })
  if (bindings.length === 0) return
  const held = bindings.map((binding) => (binding.type === 'order' ? binding.before : binding.command))
  await data.knowledge.bind(id, held.map(programOf))
  await watchPrerequisites(data, id, bindings)
}

async function withdraw(data: ScopeStore, { id, bindings = [] }: KnownItem): Promise<void> {
  await data.knowledge.search.remove(id)
  if (bindings.length === 0) return
  await data.knowledge.unbind(id)
  await watchPrerequisites(data, id, [])
}
