import type { Call } from '../../events/call.js'
import { AccessError } from '../../events/errors.js'
import { isPinned, MCP_SOURCE } from '../../ledger/trust/vector.js'
import type { Visit } from '../operation.js'

/** Over a network the token decides the source. Naming another is refused, so that no client believes it was heard. */
export function own<Given extends { source?: string }>({ caller }: Visit, given: Given): Given {
  if (given.source !== undefined && given.source !== caller.source)
    throw new AccessError(`This token speaks as the source ${caller.source}, and cannot name another.`)
  return given
}

/** A call may also be marked `mcp`, as a model's own claim. That is kept apart from the token's, and borrows none of its trust. */
export function ownCall(visit: Visit, call: Call): Call {
  const { source } = visit.caller
  if (call.source !== MCP_SOURCE) return own(visit, call)
  return isPinned(source) || source === MCP_SOURCE ? call : { ...call, source: `${MCP_SOURCE}:${source}` }
}
