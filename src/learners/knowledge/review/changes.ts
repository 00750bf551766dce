// Finds what a reported change withdraws: `We moved to Postgres` a choice, and `You can run it now` a ban.
// This loads the grammar, so whatever a check loads must import it on demand.

import { expandBinding } from '../../../calls/bindings/expand.js'
import type { Knowledge } from '../../../events/knowledge-items.js'
import { memoized } from '../../../events/memo.js'
import { lifts, readPermissions } from '../grammar/permissions.js'
import { switchesFrom } from '../language/switches.js'

export { rivalsIn } from '../language/switches.js'

/** A listing compares each decision with every candidate. */
const CACHED_TEXTS = 1000
/** Under `never push unless I ask`, `you can push now` is the asking. */
const NEEDS_NO_ASKING = /\b(?:without asking|from now on|going forward|whenever you|any ?more|no longer)\b/i

const permissionsIn = memoized((text: string) => readPermissions(text).filter(({ lasts }) => lasts), CACHED_TEXTS)

/** Whether `change` leaves nothing of `item` true. */
export function withdraws(change: Knowledge, item: Knowledge): boolean {
  if (change.kind !== 'fact' || item.kind === 'procedure' || String(change.within) !== String(item.within)) return false
  if (switchesFrom(change.text, item.text)) return true
  if (!item.bindings?.length || change.bindings?.length) return false
  return item.bindings.every(
    (binding) =>
      permissionsIn(change.text).some((permission) => lifts(permission, binding)) &&
      (!expandBinding(binding).asked || NEEDS_NO_ASKING.test(change.text)),
  )
}
