import type { VNode } from 'preact'
import { useContext } from 'preact/hooks'
import type { KnowledgeExplanation, ReviewOptions } from '../../api/types.js'
import { useAction } from '../../api/use-action.js'
import { go, linkWith, selecting } from '../../state/route.js'
import { Button } from '../../ui/button.js'
import { Forget } from '../../ui/forget.js'
import { Failure } from '../../ui/loaded.js'
import { Advance, decide, undo } from './decisions.js'

const DONE = { promote: 'Promoted.', reject: 'Rejected.', undo: 'Undone.' }

/** What a reviewer can do with an item. */
export function Verdicts({ item, onEdit }: { item: KnowledgeExplanation; onEdit(): void }): VNode {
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
