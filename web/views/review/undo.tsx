import type { VNode } from 'preact'
import { useAction } from '../../api/use-action.js'
import { go, linkWith, selecting, watchPlace } from '../../state/route.js'
import { useSession } from '../../state/session.js'
import { Button } from '../../ui/button.js'
import { Dialog } from '../../ui/dialog.js'
import { Failure } from '../../ui/loaded.js'
import { FIRST_PAGE } from '../../ui/pager.js'
import { decided, dismiss, undo } from './decisions.js'

/** Takes back this tab's decisions, the latest first, and returns to each item, in its scope. */
export function Undo(): VNode {
  const { scope } = useSession()
  const action = useAction(async () => {
    const isStillHere = watchPlace()
    const batch = decided.value.at(-1) ?? []
    for (const seen of batch.toReversed()) await undo(seen)
    const [first] = batch
    const moved = scope !== undefined && scope !== first?.scope && { ...FIRST_PAGE, scope: first?.scope }
    if (isStillHere()) go(linkWith({ ...moved, ...selecting(first) }), { replace: !moved })
    return batch.length > 1 ? `All ${batch.length} were undone.` : 'Undone.'
  })
  // A decision that cannot be undone, such as about a forgotten item, must not block undoing earlier ones.
  function skip(): void {
    const failed = decided.value.at(-1)?.at(-1)
    if (failed) dismiss(failed)
    action.clear()
  }
  return (
    <>
      <Button tone="ghost" shortcut="u" isOff={decided.value.length === 0 || action.isBusy} onPress={action.run}>
        Undo
      </Button>
      {action.error !== undefined && (
        <Dialog title="The decision was not undone" onClose={action.clear}>
          <Failure of={action} />
          <div class="actions">
            <Button onPress={skip}>Let it stand</Button>
          </div>
        </Dialog>
      )}
    </>
  )
}
