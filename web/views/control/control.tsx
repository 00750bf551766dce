import type { VNode } from 'preact'
import { api } from '../../api/index.js'
import { useAction } from '../../api/use-action.js'
import { useRole, useSession } from '../../state/session.js'
import { Button } from '../../ui/button.js'
import { Badge, Card } from '../../ui/layout.js'
import { Failure } from '../../ui/loaded.js'
import { Checkpoints } from './checkpoints.js'
import { Sources } from './sources.js'

export function Control(): VNode {
  return (
    <div class="page">
      <div class="columns">
        <Sources />
        <div class="stack">
          <Learning />
          <Checkpoints />
        </div>
      </div>
    </div>
  )
}

function Learning(): VNode {
  const isFrozen = useSession().me.state === 'frozen'
  const mayFreeze = useRole('administrator')
  const toggle = useAction(async (act: 'freeze' | 'resume') => {
    await api(act, {}).send()
    return act === 'resume' ? 'Learning has resumed.' : 'Learning is frozen.'
  })
  return (
    <Card title="Learning" aside={<Badge tone={isFrozen ? 'warn' : 'good'}>{isFrozen ? 'Frozen' : 'Running'}</Badge>}>
      <p class="quiet">
        A freeze stops all learning, in every scope. Answering, retiring and forgetting go on. What arrives meanwhile
        stays out for good.
      </p>
      <Failure of={toggle} />
      {mayFreeze && (
        <div class="actions">
          <Button
            tone={isFrozen ? 'primary' : undefined}
            onPress={() => toggle.run(isFrozen ? 'resume' : 'freeze')}
            isOff={toggle.isBusy}
          >
            {isFrozen ? 'Resume learning' : 'Freeze learning'}
          </Button>
        </div>
      )}
    </Card>
  )
}
