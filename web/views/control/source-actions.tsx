import type { VNode } from 'preact'
import { api } from '../../api/index.js'
import type { Source } from '../../api/types.js'
import { useAction } from '../../api/use-action.js'
import { useSession } from '../../state/session.js'
import { Button } from '../../ui/button.js'
import { Confirm, Opener } from '../../ui/dialog.js'
import { count } from '../../ui/format.js'
import { Failure } from '../../ui/loaded.js'
import { legible } from '../../ui/text.js'

/** The owner's word on a source. */
export function SourceActions({ source: { source, untrusted } }: { source: Source }): VNode {
  const { scope } = useSession()
  const name = legible(source)
  async function report(verdict: 'good' | 'bad'): Promise<string> {
    const { score } = await api('trust.report', { source, verdict }).send()
    return `The score of ${name} is now ${score.toFixed(2)}.`
  }
  async function admit(): Promise<string> {
    return `Admitted ${count((await api('trust.admit', { source }, scope).send()).admitted, 'event')}.`
  }
  const praise = useAction(() => report('good'))
  return (
    <>
      <div class="actions">
        <Button label={`Report good: ${name}`} onPress={praise.run} isOff={praise.isBusy}>
          Report good
        </Button>
        <Opener name="Report bad…" label={`Report bad: ${name}`}>
          {(close) => (
            <Confirm title={`Report ${name} as bad?`} verb="Report bad" act={() => report('bad')} onClose={close}>
              <p>
                If its score falls below the gate, all that rests on this source alone is unlearned, in every scope.
              </p>
            </Confirm>
          )}
        </Opener>
        {untrusted > 0 && (
          <Opener name="Admit…" label={`Admit: ${name}`}>
            {(close) => (
              <Confirm title={`Learn from what ${name} has said?`} verb="Admit" act={admit} onClose={close}>
                <p>
                  This admits {count(untrusted, 'event')} from below the gate. The source’s trust, and so what it says
                  next, is unchanged.
                </p>
              </Confirm>
            )}
          </Opener>
        )}
      </div>
      <Failure of={praise} />
    </>
  )
}
