import { createContext, type VNode } from 'preact'
import { useContext } from 'preact/hooks'
import type { Item, KnowledgeExplanation } from '../../api/types.js'
import { useAction } from '../../api/use-action.js'
import { go, linkWith, selecting } from '../../state/route.js'
import { useSession } from '../../state/session.js'
import { Button } from '../../ui/button.js'
import { Forget } from '../../ui/forget.js'
import { Failure } from '../../ui/loaded.js'
import { legible } from '../../ui/text.js'
import { byWhom } from '../knowledge/history.js'
import { decide, promote, supersededBy, undo } from './decisions.js'

const VERDICTS = {
  promote: { send: promote, done: 'Promoted.' },
  keepBoth: { send: (item: Item) => decide(item, 'promote', { supersedes: [] }), done: 'Promoted.' },
  reject: { send: (item: Item) => decide(item, 'reject'), done: 'Rejected.' },
  undo: { send: undo, done: 'Undone.' },
}
const NOUNS = { promote: 'promotion', reject: 'rejection', edit: 'edit', supersede: 'supersession', restate: '' }

/** How the queue moves on from an item that has been promoted or rejected. Elsewhere the item stays in view. */
export const Advance = createContext<((from: Item) => void) | undefined>(undefined)

/** What a reviewer can do with an item. */
export function ReviewButtons({ item, onEdit }: { item: KnowledgeExplanation; onEdit(): void }): VNode {
  const advance = useContext(Advance)
  const { me } = useSession()
  // The item is an argument, so that trying again is about the version that was seen when the key was pressed.
  const action = useAction(async (verdict: keyof typeof VERDICTS, seen: Item) => {
    const outcome = await VERDICTS[verdict].send(seen)
    if (advance) advance(outcome)
    // It may leave the list, and should stay in view to be undone.
    else go(linkWith(selecting(outcome)), { replace: true })
    return VERDICTS[verdict].done
  })
  const press = (verdict: keyof typeof VERDICTS): { isOff: boolean; onPress(): void } => ({
    isOff: action.isBusy,
    onPress: () => action.run(verdict, item),
  })
  const mayPromote = item.status !== 'active' && item.status !== 'ended'
  const last = item.history.findLast(({ action, undoneAt }) => action !== 'restate' && !undoneAt)
  const isOwn = last?.source === me.source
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
        <Button shortcut="e" isOff={action.isBusy} onPress={onEdit}>
          Edit
        </Button>
        {last && !advance && (
          <Button shortcut={isOwn ? 'u' : undefined} {...press('undo')}>
            {isOwn ? 'Undo' : `Undo the ${NOUNS[last.action]} ${legible(byWhom(last.source))}`}
          </Button>
        )}
        <Forget target={item} noun={item.kind} words={item.text} />
      </div>
      <Failure of={action} />
    </>
  )
}
