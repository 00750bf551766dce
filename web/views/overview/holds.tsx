import type { VNode } from 'preact'
import type { Status } from '../../api/types.js'
import { count, number } from '../../ui/format.js'
import { Card, Shares } from '../../ui/layout.js'

/** Only a held call that was run anyway shows whether the hold was right. */
export function Holds({ counts: { holds, overridden } }: { counts: Status }): VNode {
  if (holds === 0) {
    return (
      <Card title="Holds">
        <p class="quiet">
          No call has been held. Once <code>hardwon init</code> has connected an agent, an active rule stops a call
          before it fails again.
        </p>
      </Card>
    )
  }
  const untested = Math.max(0, holds - overridden.failed - overridden.worked)
  const outcomes = [
    ['good', 'Run anyway, and failed', 'The hold was right.', overridden.failed],
    ['bad', 'Run anyway, and worked', 'The hold was wrong.', overridden.worked],
    ['plain', 'Not run again', 'Nothing shows whether the hold was right.', untested],
  ] as const
  return (
    <Card title="Holds" aside={<span class="quiet">{count(holds, 'call')} held</span>}>
      <Shares parts={{ good: overridden.failed, bad: overridden.worked, plain: untested }} />
      <dl class="outcomes">
        {outcomes.map(([tone, name, meaning, amount]) => (
          <div key={tone}>
            <dt class={`swatch ${tone}`}>
              {name} <small>{meaning}</small>
            </dt>
            <dd>{number(amount)}</dd>
          </div>
        ))}
      </dl>
    </Card>
  )
}
