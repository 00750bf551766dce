import type { ComponentChildren, VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Item, QueueEntry } from '../../api/types.js'
import { Confirm, Opener } from '../../ui/dialog.js'
import { count } from '../../ui/format.js'
import { Meta } from '../../ui/layout.js'
import { Failure } from '../../ui/loaded.js'
import { keyOf } from '../../ui/split.js'
import { Prose } from '../../ui/text.js'
import { Sentences } from '../editor/editor.js'
import { titleOf, warningBindings } from '../knowledge/summary.js'
import { backtestLine } from '../written/summary.js'
import { decide, decided, inOneBatch, promote, settles } from './decisions.js'
import { cautionsOf } from './summary.js'

interface BatchProps {
  marked: QueueEntry[]
  /** What it returns is told of each item that has been decided, even if a later one is refused. */
  begin(): (outcomes: Item[]) => void
  /** Further buttons. */
  children: ComponentChildren
}

/** Promotes or rejects the marked candidates, once the reviewer has seen all that they would do. */
export function BatchButtons({ marked, begin, children }: BatchProps): VNode {
  const [refusal, setRefusal] = useState<{ text: string; after: unknown }>()
  async function decideAll(send: (item: Item) => Promise<Item>, done: string): Promise<string> {
    const outcomes: Item[] = []
    const finish = begin()
    setRefusal(undefined)
    await inOneBatch(async () => {
      for (const { item } of marked) outcomes.push(outcomes.find((each) => settles(each, item)) ?? (await send(item)))
    }).catch(({ message }: Error) => {
      const stopped = titleOf((marked[outcomes.length] as QueueEntry).item)
      const text = `${done} ${outcomes.length} of ${marked.length}, and stopped at “${stopped}”: ${message}`
      setRefusal({ text, after: decided.value })
    })
    finish(outcomes)
    return `${done} ${count(outcomes.length, 'candidate')}.`
  }
  // The next decision, or an undo, makes it old news.
  const failure = <Failure of={{ error: refusal?.after === decided.value ? refusal.text : undefined }} />
  if (marked.length === 0) return failure
  const which = count(marked.length, 'candidate')
  return (
    <>
      {failure}
      <div class="actions">
        <Opener name={`Promote ${marked.length}…`} tone="primary" shortcut="a">
          <Confirm title={`Promote ${which}?`} verb="Promote" tone="primary" act={() => decideAll(promote, 'Promoted')}>
            <ul class="ruled batch">
              {marked.map((entry) => (
                <Promotion key={keyOf(entry.item)} entry={entry} />
              ))}
            </ul>
          </Confirm>
        </Opener>
        <Opener name={`Reject ${marked.length}…`}>
          <Confirm
            title={`Reject ${which}?`}
            verb="Reject"
            act={() => decideAll((item) => decide(item, 'reject'), 'Rejected')}
          >
            <ul class="ruled batch">
              {marked.map(({ item }) => (
                <li key={keyOf(item)}>
                  <Prose>{titleOf(item)}</Prose>
                </li>
              ))}
            </ul>
          </Confirm>
        </Opener>
        {children}
      </div>
    </>
  )
}

function Promotion({ entry }: { entry: QueueEntry }): VNode {
  const { item, backtest } = entry
  const bindings = [...(item.bindings ?? []), ...warningBindings(item)]
  return (
    <li>
      <strong class="verbatim">
        <Prose>{item.text}</Prose>
      </strong>
      {bindings.length > 0 ? <Sentences bindings={bindings} /> : <p>It holds nothing, and is only recalled.</p>}
      {item.conflicts?.map(({ id, text, newer }) => (
        <p key={id} class="warning warn">
          <strong>{newer ? 'Contradicts' : 'Supersedes'} </strong>
          <Prose>{text}</Prose>
        </p>
      ))}
      <Meta scope={item.scope}>
        {cautionsOf(entry)}
        {backtest && backtestLine(backtest)}
      </Meta>
    </li>
  )
}
