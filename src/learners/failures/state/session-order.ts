// The files that a session has read and the tools that it has called, for mistakes in the order of calls.

import { identityOf, type ParsedCall, type Part, part, partKey, type Step } from '../../../calls/part.js'
import { digest } from '../../../events/digest.js'
import type { Collection } from '../../../store/tables/documents.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { sessionId } from './session.js'

interface Caller {
  source: string
  call: { session: string }
}

/** By session: hashes of its files and tools. */
export const SESSION_ORDER: Collection<{ met: string[] }> = { name: 'session-order', empty: () => ({ met: [] }) }
/** Past this many, nothing more is noted, and no call counts as early. */
const MAX_MET = 1000

export function orderHash(name: string): string {
  return digest(name).slice(0, 8)
}

/** Gives an `order` part to an edit of a file that the session has not touched, and to any call of a JSON tool. */
export async function markOrder(data: ScopeStore, caller: Caller, parsed: ParsedCall): Promise<ParsedCall> {
  const [step, ...more] = parsed.steps
  const edit = step && editOfExisting(step)
  if (!step || more.length > 0 || (!edit && parsed.family !== 'json')) return parsed
  const { met } = await data.documents.get(SESSION_ORDER, sessionId(caller.source, caller.call.session))
  if (met.length >= MAX_MET || (edit && met.includes(orderHash(identityOf(edit))))) return parsed
  const [tool = ''] = step.words
  return { ...parsed, steps: [{ ...step, parts: [part('order', tool, tool, { after: met }), ...step.parts] }] }
}

/** Notes the files and tools of steps that worked. */
export async function noteOrder(
  data: ScopeStore,
  caller: Caller,
  { family }: ParsedCall,
  steps: readonly Step[],
): Promise<void> {
  const kinds = family === 'json' ? ['tool'] : ['file', 'edit']
  const hashes = steps.flatMap(({ parts }) =>
    parts.filter(({ kind }) => kinds.includes(kind)).map((each) => orderHash(identityOf(each))),
  )
  if (hashes.length === 0) return
  const order = await editOrder(data, caller.source, caller.call.session)
  order.met = [...new Set([...order.met, ...hashes])].slice(0, MAX_MET)
}

export function editOrder(data: ScopeStore, source: string, session: string): Promise<{ met: string[] }> {
  return data.documents.edit(SESSION_ORDER, sessionId(source, session))
}

function editOfExisting({ parts }: Step): Part | undefined {
  const edit = parts.find(({ kind }) => kind === 'edit')
  return edit && parts.some(({ key }) => key === partKey('path', identityOf(edit))) ? edit : undefined
}
