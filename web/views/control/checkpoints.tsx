import type { VNode } from 'preact'
import { api, type Request } from '../../api/index.js'
import type { Checkpoint, RollbackResult } from '../../api/types.js'
import { useAction } from '../../api/use-action.js'
import { useQuery } from '../../api/use-query.js'
import { useDraft } from '../../state/drafts.js'
import { useRole, useSession } from '../../state/session.js'
import { abbreviate } from '../../ui/abbreviate.js'
import { Button } from '../../ui/button.js'
import { Confirm, Opener } from '../../ui/dialog.js'
import { Field, Form } from '../../ui/form.js'
import { capital, count, number } from '../../ui/format.js'
import { Badge, Card, Meta, Section } from '../../ui/layout.js'
import { Failure, Loaded } from '../../ui/loaded.js'
import { legible, Prose, Text, Time } from '../../ui/text.js'

const SHOWN_CHANGES = 40
const SCOPE_CHARS = 30

export function Checkpoints(): VNode {
  const { scope } = useSession()
  const isOwner = useRole('owner')
  const query = useQuery(api('checkpoints', {}, scope))
  const undo = isOwner && query.data?.some(({ rolledBackAt }) => rolledBackAt) && (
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

function CheckpointRow({ checkpoint }: { checkpoint: Checkpoint }): VNode {
  const { id, name, at, eventsSince, scopes, rolledBackAt } = checkpoint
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
          {rolledBackAt && <Badge tone="warn">Rolled back to</Badge>}
        </Meta>
        <p class="coverage">Of {scopes ? <Scopes names={scopes} /> : 'every scope'}</p>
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
    const { removed, restored, changed } = await request(false).send()
    return `Removed ${count(removed.length, 'item')}, restored ${number(restored.length)} and changed ${number(changed.length)}.`
  }
  return (
    <Confirm title={title} verb={verb} isReady={preview.data !== undefined} act={apply}>
      <p role="status">{preview.data && <Summary result={preview.data} />}</p>
      <Loaded query={preview}>
        {({ removed, restored, changed }) => (
          <>
            <Changes title="Would be removed" changes={removed} />
            <Changes title="Would be restored" changes={restored} />
            <Changes title="Would be changed" changes={changed} />
          </>
        )}
      </Loaded>
    </Confirm>
  )
}

function Summary({ result: { removed, restored, changed, scopes } }: { result: RollbackResult }): VNode {
  return (
    <>
      This would remove {count(removed.length, 'item')}, restore {number(restored.length)} and change{' '}
      {number(changed.length)}, in {scopes.length === 1 ? <Scopes names={scopes} /> : count(scopes.length, 'scope')}.
      What was forgotten stays forgotten, and lost trust stays lost.
    </>
  )
}

function Scopes({ names }: { names: string[] }): VNode {
  const { scopes } = useSession()
  return (
    <span title={legible(names.join(', '))}>
      <Text>{names.map((name) => abbreviate(name, scopes, SCOPE_CHARS)).join(', ')}</Text>
    </span>
  )
}

type Change = RollbackResult['removed'][number] & { how?: string }

function Changes({ title, changes }: { title: string; changes: Change[] }): VNode | null {
  const session = useSession()
  const isAmbiguous = session.scope === undefined && session.scopes.length > 1
  if (changes.length === 0) return null
  return (
    <Section title={title}>
      <ul class="ruled changes">
        {changes.slice(0, SHOWN_CHANGES).map(({ kind, text, how, scope }, at) => (
          <li key={at}>
            <span class="quiet">{capital(kind)}</span>
            <div>
              <span class="clamped">
                <Prose>{text}</Prose>
              </span>
              {how && (
                <p class="how">
                  <Prose>{capital(how)}</Prose>
                </p>
              )}
              {isAmbiguous && (
                <p class="coverage">
                  <Scopes names={[scope]} />
                </p>
              )}
            </div>
          </li>
        ))}
      </ul>
      {changes.length > SHOWN_CHANGES && <p class="quiet">And {number(changes.length - SHOWN_CHANGES)} more.</p>}
    </Section>
  )
}
