import { InputError } from '../../../events/errors.js'
import { requireRank } from '../../../ledger/authority.js'
import type { Core } from '../../../ledger/context.js'
import type { Imported, ImportOptions } from '../types.js'
import { acceptStranger, adopt } from './adopt.js'
import { restore } from './restore.js'
import { withStaged } from './staged.js'
import type { Lines } from './verify.js'

export async function importLines(core: Core, lines: Lines, { source }: ImportOptions): Promise<Imported> {
  if (typeof lines !== 'object' || lines === null || !(Symbol.asyncIterator in lines || Symbol.iterator in lines))
    throw new InputError('An export is imported as its lines: an array or another iterable of strings.')
  if (source === undefined) {
    requireRank(core, 'administrator', 'import without naming a source')
    return withStaged(lines, (staged) => restore(core, staged))
  }
  const stranger = await acceptStranger(core, source)
  return withStaged(lines, (staged) => adopt(core, staged, stranger))
}
