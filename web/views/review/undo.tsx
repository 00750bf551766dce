import type { VNode } from 'preact'
import { useAction } from '../../api/use-action.js'
import { go, linkWith, selecting } from '../../state/route.js'
import { Button } from '../../ui/button.js'
import { Dialog } from '../../ui/dialog.js'
import { Failure } from '../../ui/loaded.js'
import { decided, dismiss, undo } from './decisions.js'

/** Takes back this tab's decisions, the latest first, and returns to each item. */
export function Undo(): VNode {
  const action = useAction(async () => {
    const batch = decided.value.at(-1) ?? []
    for (const seen of batch.toReversed()) await undo(seen)
    go(linkWith(selecting(batch[0])), { replace: true })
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
