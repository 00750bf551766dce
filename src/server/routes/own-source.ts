import { AccessError } from '../../errors.js'
import type { Visit } from '../operation.js'

/** Over a network the token decides the source. Naming another is refused, so that no client believes it was heard. */
export function own<Given extends { source?: string }>({ caller }: Visit, given: Given): Given {
  if (given.source !== undefined && given.source !== caller.source)
    throw new AccessError(`This token speaks as the source ${caller.source}, and cannot name another.`)
  return given
}
