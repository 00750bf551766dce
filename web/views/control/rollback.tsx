import type { VNode } from 'preact'
import type { Request } from '../../api/index.js'
import type { RollbackResult } from '../../api/types.js'
import { useQuery } from '../../api/use-query.js'
import { Confirm } from '../../ui/dialog.js'
import { capital, count, number } from '../../ui/format.js'
import { Part } from '../../ui/layout.js'
import { Loaded } from '../../ui/loaded.js'
import { Prose } from '../../ui/text.js'

const SHOWN_CHANGES = 40

interface RollbackProps {
  title: string
  verb: string
  request(preview: boolean): Request<RollbackResult>
  onClose(): void
}

/** A rollback, or the undoing of one. It cannot be confirmed until its preview has been shown. */
export function Rollback({ title, verb, request, onClose }: RollbackProps): VNode {
  const preview = useQuery(request(true), { once: true })
  async function apply(): Promise<string> {
    const { removed, restored } = await request(false).send()
    return `Removed ${count(removed.length, 'item')} and restored ${number(restored.length)}.`
  }
  return (
    <Confirm title={title} verb={verb} isReady={preview.data !== undefined} act={apply} onClose={onClose}>
      <p role="status">{preview.data && summaryOf(preview.data)}</p>
      <Loaded query={preview}>
        {({ removed, restored }) => (
          <>
            <Changes title="Would be removed" changes={removed} />
            <Changes title="Would be restored" changes={restored} />
          </>
        )}
      </Loaded>
    </Confirm>
  )
}

function summaryOf({ removed, restored, scopes }: RollbackResult): string {
  const effect = `This would remove ${count(removed.length, 'item')} and restore ${number(restored.length)}`
  return `${effect}, in ${count(scopes.length, 'scope')}. What was forgotten stays forgotten, and lost trust stays lost.`
}

function Changes({ title, changes }: { title: string; changes: RollbackResult['removed'] }): VNode | null {
  if (changes.length === 0) return null
  return (
    <Part title={title}>
      <ul class="ruled changes">
        {changes.slice(0, SHOWN_CHANGES).map(({ kind, text }, at) => (
          <li key={at}>
            <span class="quiet">{capital(kind)}</span>
            <span class="clamped">
              <Prose>{text}</Prose>
            </span>
          </li>
        ))}
      </ul>
      {changes.length > SHOWN_CHANGES && <p class="quiet">And {number(changes.length - SHOWN_CHANGES)} more.</p>}
    </Part>
  )
}
