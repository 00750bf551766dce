import { type ComponentChildren, createContext, type VNode } from 'preact'
import { useContext } from 'preact/hooks'
import type { Item, KnowledgeExplanation } from '../../api/types.js'
import { useAction } from '../../api/use-action.js'
import { go, linkWith, selecting, selection, watchPlace } from '../../state/route.js'
import { useSession } from '../../state/session.js'
import { Button } from '../../ui/button.js'
import { Forget } from '../../ui/forget.js'
import { Failure } from '../../ui/loaded.js'
import { legible } from '../../ui/text.js'
import { byWhom } from '../knowledge/history.js'
import { decide, isDecidedHere, promote, supersededBy, undo } from './decisions.js'

const VERDICTS = {
  promote: { send: promote, done: 'Promoted.' },
  keepBoth: { send: (item: Item) => decide(item, 'promote', { supersedes: [] }), done: 'Promoted.' },
  reject: { send: (item: Item) => decide(item, 'reject'), done: 'Rejected.' },
  undo: { send: undo, done: 'Undone.' },
}
const NOUNS = { promote: 'promotion', reject: 'rejection', edit: 'edit', supersede: 'supersession', restate: '' }

interface Queue {
  /** Called as a decision is sent. What it returns moves on from the outcome. */
  begin(): (outcome: Item) => void
  /** The button that marks the selected candidate. */
  marker: ComponentChildren
}

/** Absent outside the queue, where an item stays in view once it is decided. */
export const QueueContext = createContext<Queue | undefined>(undefined)

/** What a reviewer can do with an item. */
export function ReviewButtons({ item, onEdit }: { item: KnowledgeExplanation; onEdit(): void }): VNode {
  const queue = useContext(QueueContext)
  const { me } = useSession()
  // The item is an argument, so that trying again is about the version that was seen when the key was pressed.
  const action = useAction(async (verdict: keyof typeof VERDICTS, seen: Item) => {
    const finish = queue?.begin() ?? keepSelection()
    finish(await VERDICTS[verdict].send(seen))
    return VERDICTS[verdict].done
  })
  const press = (verdict: keyof typeof VERDICTS): { isOff: boolean; onPress(): void } => ({
    isOff: action.isBusy,
    onPress: () => action.run(verdict, item),
  })
  const mayPromote = item.status !== 'active' && item.status !== 'ended'
  const last = item.history.findLast(({ action, undoneAt }) => action !== 'restate' && !undoneAt)
  const keyed = (key: string): string | undefined => (item.status === 'candidate' ? key : undefined)
  return (
    <>
      <div class="actions">
        {mayPromote && (
          <Button tone="primary" shortcut={keyed('p')} {...press('promote')}>
            Promote
          </Button>
        )}
        {mayPromote && supersededBy(item).length > 0 && (
          <Button shortcut={keyed('b')} {...press('keepBoth')}>
            Keep both
          </Button>
        )}
        {item.status !== 'rejected' && (
          <Button shortcut={keyed('r')} {...press('reject')}>
            Reject
          </Button>
        )}
        {queue?.marker}
        <Button shortcut="e" isOff={action.isBusy} onPress={onEdit}>
          Edit
        </Button>
        {/* The key is for a slip just made, and must not take back an old decision about another item. */}
        {last && !queue && (
          <Button shortcut={isDecidedHere(item) ? 'u' : undefined} {...press('undo')}>
            Undo the {NOUNS[last.action]} {last.source !== me.source && legible(byWhom(last.source))}
          </Button>
        )}
        <Forget target={item} noun={item.kind} words={item.text} />
      </div>
      <Failure of={action} />
    </>
  )
}

/** A decided item may leave the list, and should stay in view to be undone. */
function keepSelection(): () => void {
  const isStillHere = watchPlace()
  return () => isStillHere() && go(linkWith(selecting(selection())), { replace: true })
}
