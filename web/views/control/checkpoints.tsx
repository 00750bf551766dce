import type { VNode } from 'preact'
import { api } from '../../api/index.js'
import type { Checkpoint } from '../../api/types.js'
import { useAction } from '../../api/use-action.js'
import { useQuery } from '../../api/use-query.js'
import { useDraft } from '../../state/drafts.js'
import { useRank, useSession } from '../../state/session.js'
import { Button } from '../../ui/button.js'
import { Opener } from '../../ui/dialog.js'
import { Field, Form } from '../../ui/form.js'
import { count } from '../../ui/format.js'
import { Card, Meta } from '../../ui/layout.js'
import { Failure, Loaded } from '../../ui/loaded.js'
import { legible, Text, Time } from '../../ui/text.js'
import { Rollback } from './rollback.js'

export function Checkpoints(): VNode {
  const { scope } = useSession()
  const isOwner = useRank('owner')
  const query = useQuery(api('checkpoints', {}, scope))
  const undo = isOwner && Boolean(query.data?.length) && (
    <Opener name="Undo a rollback…" tone="ghost">
      {(close) => (
        <Rollback
          title="Undo the latest rollback?"
          verb="Undo the rollback"
          request={(preview) => api('undoRollback', { preview }, scope)}
          onClose={close}
        />
      )}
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
  const isOwner = useRank('owner')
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
          {(close) => (
            <Rollback
              title={`Roll back to ${legible(name)}?`}
              verb="Roll back"
              request={(preview) => api('rollback', { name: id, preview }, scope)}
              onClose={close}
            />
          )}
        </Opener>
      )}
    </li>
  )
}
