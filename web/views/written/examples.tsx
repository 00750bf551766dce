import type { VNode } from 'preact'
import { type ExampleCall, FINISH } from '../../../src/events/bindings.js'
import type { RuleTrial } from '../../api/types.js'
import { Badge, Section, type Tone } from '../../ui/layout.js'
import { inBackticks, Prose } from '../../ui/text.js'

const OUTCOMES: Record<RuleTrial['examples'][number]['outcome'], { name: string; tone: Tone }> = {
  hold: { name: 'Held', tone: 'bad' },
  remind: { name: 'Reminded', tone: 'warn' },
  pass: { name: 'Passes', tone: 'good' },
}

/** Short sessions, each with how its last call really ends under the bindings that are shown. */
export function Examples({ rule: { examples, hasOwnExamples } }: { rule: RuleTrial }): VNode | null {
  if (examples.length === 0) return null
  return (
    <Section title={hasOwnExamples ? 'Examples' : 'Examples, made from its bindings'}>
      <ul class="ruled examples">
        {examples.map(({ example: { calls, said, branch, expect }, outcome }, at) => (
          <li key={at}>
            <Badge tone={OUTCOMES[outcome].tone}>{OUTCOMES[outcome].name}</Badge>
            <span>
              <Prose>
                {[
                  branch && `On \`${branch}\`:`,
                  said && `The user says “${said}”, then`,
                  calls.map(describeCall).join(', then '),
                ]
                  .filter(Boolean)
                  .join(' ')}
              </Prose>
              {outcome !== expect && (
                <strong class="mismatch">
                  {' '}
                  It was written to show otherwise: {OUTCOMES[expect].name.toLowerCase()}.
                </strong>
              )}
            </span>
          </li>
        ))}
      </ul>
    </Section>
  )
}

function describeCall(call: ExampleCall): string {
  if (typeof call === 'string') return call === FINISH ? 'the end of the turn' : inBackticks(call)
  if ('fail' in call) return `${inBackticks(call.fail)}, which fails`
  if ('read' in call) return `a read of ${inBackticks(call.read)}`
  if ('sql' in call) return inBackticks(call.sql)
  if ('tool' in call)
    return `the tool ${inBackticks(call.tool)}${call.args ? ` with ${inBackticks(JSON.stringify(call.args))}` : ''}`
  const change = 'edit' in call ? `an edit of ${inBackticks(call.edit)}` : `a new file ${inBackticks(call.write)}`
  return call.text ? `${change} with ${inBackticks(call.text)}` : change
}
