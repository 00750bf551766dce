import { signal } from '@preact/signals'
import { createContext, type VNode } from 'preact'
import { useContext } from 'preact/hooks'
import { api } from '../../api/index.js'
import type { Item, KnowledgeExplanation, Ref, ReviewOptions } from '../../api/types.js'
import { useAction } from '../../api/use-action.js'
import { go, linkWith, selecting } from '../../state/route.js'
import { Button } from '../../ui/button.js'
import { Dialog } from '../../ui/dialog.js'
import { Forget } from '../../ui/forget.js'
import { Failure } from '../../ui/loaded.js'

const DONE = { promote: 'Promoted.', reject: 'Rejected.', undo: 'Undone.' }
/** The items that this tab has decided about, oldest first, once for each decision. */
const decided = signal<Ref[]>([])
/** How the queue moves on from an item that has been promoted or rejected. Elsewhere the item stays in view. */
export const Advance = createContext<((from: Item) => void) | undefined>(undefined)

/** What a reviewer can do with an item. */
export function ReviewButtons({ item, onEdit }: { item: KnowledgeExplanation; onEdit(): void }): VNode {
  const advance = useContext(Advance)
  const action = useAction(async (verdict: keyof typeof DONE, options?: ReviewOptions) => {
    const outcome = await (verdict === 'undo' ? undo(item) : decide(item, verdict, options))
    if (advance) advance(outcome)
    // It may leave the list, and should stay in view to be undone.
    else go(linkWith(selecting(outcome)), { replace: true })
    return DONE[verdict]
  })
  const { run, isBusy } = action
  // Exactly those that the reviewer was shown, whatever has been promoted since.
  const supersedes = item.conflicts?.filter(({ newer }) => !newer).map(({ id }) => id) ?? []
  const isCandidate = item.status === 'candidate'
  const isReviewed = item.history.some(({ action, undoneAt }) => action !== 'restate' && !undoneAt)
  const keyed = (key: string): string | undefined => (isCandidate ? key : undefined)
  return (
    <>
      <div class="actions">
        {item.status !== 'active' && (
          <Button tone="primary" shortcut={keyed('p')} isOff={isBusy} onPress={() => run('promote', { supersedes })}>
            Promote
          </Button>
        )}
        {supersedes.length > 0 && (
          <Button shortcut="b" isOff={isBusy} onPress={() => run('promote', { supersedes: [] })}>
            Keep both
          </Button>
        )}
        {item.status !== 'rejected' && (
          <Button shortcut={keyed('r')} isOff={isBusy} onPress={() => run('reject')}>
            Reject
          </Button>
        )}
        <Button shortcut="e" isOff={isBusy} onPress={onEdit}>
          Edit
        </Button>
        {isReviewed && !advance && (
          <Button shortcut="u" isOff={isBusy} onPress={() => run('undo')}>
            Undo
          </Button>
        )}
        <Forget target={item} noun={item.kind} words={item.text} />
      </div>
      <Failure of={action} />
    </>
  )
}

/** Takes back this tab's decisions one by one, and returns to each item. */
export function Undo(): VNode {
  const last = decided.value.at(-1)
  const action = useAction(async (ref: Ref) => {
    go(linkWith(selecting(await undo(ref))), { replace: true })
    return 'Undone.'
  })
  // A decision that cannot be undone, such as about a forgotten item, must not block undoing earlier ones.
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

export async function decide(ref: Ref, action: 'promote' | 'reject' | 'edit', options?: ReviewOptions): Promise<Item> {
  const item = await api('review', { id: ref.id, action, ...options }, ref.scope).send()
  decided.value = [...decided.value, { id: item.id, scope: item.scope }]
  return item
}

/** Takes back an item's last review, and with it this tab's note of one. */
async function undo(ref: Ref): Promise<Item> {
  const item = await api('review', { id: ref.id, action: 'undo' }, ref.scope).send()
  dismiss(item)
  return item
}

/** Drops the last note of a decision about an item. */
function dismiss(ref: Ref): void {
  const last = decided.value.findLastIndex(({ id, scope }) => id === ref.id && scope === ref.scope)
  decided.value = decided.value.filter((_, at) => at !== last)
}
