import { InputError } from '../../../events/errors.js'
import { requireRole } from '../../../ledger/authority.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { Imported, ImportOptions } from '../types.js'
import { acceptStranger, adopt } from './adopt.js'
import { restore } from './restore.js'
import { withStaged } from './staging.js'
import type { Lines } from './verify.js'

export async function importLines(context: MemoryContext, lines: Lines, { source }: ImportOptions): Promise<Imported> {
  if (typeof lines !== 'object' || lines === null || !(Symbol.asyncIterator in lines || Symbol.iterator in lines))
    throw new InputError('An export is imported as its lines: an array or another iterable of strings.')
  if (source === undefined) {
    requireRole(context, 'administrator', 'import without naming a source')
    return withStaged(lines, (staged) => restore(context, staged))
  }
  const stranger = await acceptStranger(context, source)
  return withStaged(lines, (staged) => adopt(context, staged, stranger))
}
