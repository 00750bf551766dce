import type { VNode } from 'preact'
import { api, type Request } from '../../api/index.js'
import type { Checkpoint, RollbackResult } from '../../api/types.js'
import { useAction } from '../../api/use-action.js'
import { useQuery } from '../../api/use-query.js'
import { useDraft } from '../../state/drafts.js'
import { useRole, useSession } from '../../state/session.js'
import { Button } from '../../ui/button.js'
import { Confirm, Opener } from '../../ui/dialog.js'
import { Field, Form } from '../../ui/form.js'
import { capital, count, number } from '../../ui/format.js'
import { Card, Meta, Section } from '../../ui/layout.js'
import { Failure, Loaded } from '../../ui/loaded.js'
import { legible, Prose, Text, Time } from '../../ui/text.js'

const SHOWN_CHANGES = 40

export function Checkpoints(): VNode {
  const { scope } = useSession()
  const isOwner = useRole('owner')
  const query = useQuery(api('checkpoints', {}, scope))
  const undo = isOwner && Boolean(query.data?.length) && (
    <Opener name="Undo a rollback…" tone="ghost">
      <Rollback
        title="Undo the latest rollback?"
        verb="Undo the rollback"
        request={(preview) => api('undoRollback', { preview }, scope)}
      />
    </Opener>
  )
  return (
    <Card title="Checkpoints" aside={undo}>
      <p class="quiet">A checkpoint names the present state of {scope ? 'this scope' : 'every scope'}, to return to.</p>
      {isOwner && <NewCheckpoint />}
      <Loaded query={query}>
        {(checkpoints) => (
          <ul class="ruled">
            {checkpoints.toReversed().map((checkpoint) => (
              <CheckpointRow key={checkpoint.id} checkpoint={checkpoint} />
            ))}
          </ul>
        )}
      </Loaded>
    </Card>
  )
}

function NewCheckpoint(): VNode {
  const { scope } = useSession()
  const [name = '', setName] = useDraft<string>('checkpoint')
  const create = useAction(async () => {
    await api('checkpoint', { name }, scope).send()
    setName(undefined)
    return 'The checkpoint was made.'
  })
  return (
    <>
      <Form label="New checkpoint" class="inline" onSubmit={create.run}>
        <Field label="Name" value={name} onChange={(text) => setName(text || undefined)} placeholder="before-import" />
        <Button isOff={create.isBusy}>Make a checkpoint</Button>
      </Form>
      <Failure of={create} />
    </>
  )
}

function CheckpointRow({ checkpoint: { id, name, at, eventsSince } }: { checkpoint: Checkpoint }): VNode {
  const { scope } = useSession()
  const isOwner = useRole('owner')
  return (
    <li class="checkpoint">
      <div>
        <strong>
          <Text>{name}</Text>
        </strong>
        <Meta>
          <Time at={at} isExact />
          {`${count(eventsSince, 'event')} since`}
        </Meta>
      </div>
      {isOwner && (
        <Opener name="Roll back…" label={`Roll back to ${legible(name)}`}>
          <Rollback
            title={`Roll back to ${legible(name)}?`}
            verb="Roll back"
            request={(preview) => api('rollback', { name: id, preview }, scope)}
          />
        </Opener>
      )}
    </li>
  )
}

interface RollbackProps {
  title: string
  verb: string
  request(preview: boolean): Request<RollbackResult>
}

/** A rollback, or the undoing of one. It cannot be confirmed until its preview has been shown. */
function Rollback({ title, verb, request }: RollbackProps): VNode {
  const preview = useQuery(request(true), { once: true })
  async function apply(): Promise<string> {
    const { removed, restored } = await request(false).send()
    return `Removed ${count(removed.length, 'item')} and restored ${number(restored.length)}.`
  }
  return (
    <Confirm title={title} verb={verb} isReady={preview.data !== undefined} act={apply}>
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
    <Section title={title}>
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
    </Section>
  )
}
