import type { VNode } from 'preact'
import type { Ref } from '../../api/types.js'
import { useAction } from '../../api/use-action.js'
import { useCell } from '../../state/cell.js'
import { go, linkWith, selecting } from '../../state/route.js'
import { Button } from '../../ui/button.js'
import { Dialog } from '../../ui/dialog.js'
import { Failure } from '../../ui/loaded.js'
import { decided, dismiss, undo } from './decisions.js'

/** Takes back this tab's decisions one by one, and returns to each item. */
export function Undo(): VNode {
  const last = useCell(decided).at(-1)
  const action = useAction(async (ref: Ref) => {
    go(linkWith(selecting(await undo(ref))), { replace: true })
    return 'Undone.'
  })
  // One that can never be undone, such as about a forgotten item, must not stand before the earlier ones.
  function skip(): void {
    if (last) dismiss(last)
    action.clear()
  }
  return (
    <>
      <Button tone="ghost" shortcut="u" isOff={!last || action.isBusy} onPress={() => last && action.run(last)}>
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
