import type { VNode } from 'preact'
import type { RuleExplanation } from '../../api/types.js'
import { Forget } from '../../ui/forget.js'
import { Meta, Part, type Tone } from '../../ui/layout.js'
import { Code, Text, Time } from '../../ui/text.js'

type Observation = RuleExplanation['evidence'][number]

const EVENTS: Record<Observation['what'], { name: string; tone: Tone }> = {
  failed: { name: 'Failed', tone: 'bad' },
  worked: { name: 'Worked', tone: 'good' },
  found: { name: 'Found', tone: 'good' },
  changed: { name: 'Changed', tone: 'warn' },
}
const PREDICTIONS = { right: 'As the rule predicted', wrong: 'Against the rule’s prediction' }

/** A rule's latest evidence, newest first. Each entry opens to the whole call and its output. */
export function Timeline({ evidence, scope }: Pick<RuleExplanation, 'evidence' | 'scope'>): VNode {
  return (
    <Part title="Record">
      <ol class="timeline">
        {evidence.toReversed().map(({ id, at, what, prediction, source, text, output, exitCode }) => (
          <li key={`${id} ${what}`} class={EVENTS[what].tone}>
            <details>
              <summary>
                <Meta>
                  <strong>{EVENTS[what].name}</strong>
                  <Time at={at} isExact />
                  {prediction && PREDICTIONS[prediction]}
                  {source !== 'local' && <Text>{`From ${source}`}</Text>}
                </Meta>
                <span class="call mono">
                  <Text>{text}</Text>
                </span>
              </summary>
              <Code isQuiet>
                {[output?.trimEnd() || 'No output.', exitCode ? `\nExit code ${exitCode}` : ''].join('')}
              </Code>
              {(what === 'failed' || what === 'worked') && (
                <Forget target={{ id, scope }} noun="call" words={text} name="Forget this call…" />
              )}
            </details>
          </li>
        ))}
      </ol>
    </Part>
  )
}
