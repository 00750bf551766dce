// Where an item's words come from: lines of files, and each time that it was said.

import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { timesSaid } from '../../../src/learners/knowledge/times-said.js'
import { api } from '../../api/index.js'
import type { Item } from '../../api/types.js'
import { useQuery } from '../../api/use-query.js'
import { useRole } from '../../state/session.js'
import { count, date, times } from '../../ui/format.js'
import { Meta, Section } from '../../ui/layout.js'
import { Loaded } from '../../ui/loaded.js'
import { legible, Text, Time } from '../../ui/text.js'
import { placeOf } from '../written/summary.js'
import { Transcript } from './transcript.js'

type Quote = Item['evidence'][number]

const FEW_TELLINGS = 4

export function Evidence({ item }: { item: Item }): VNode {
  const mayRead = useRole('reviewer')
  const all = [item, ...(item.kind === 'procedure' ? item.lessons : [])].flatMap(({ evidence }) => evidence)
  const told = mayRead ? all.filter(({ event }) => event !== undefined) : []
  const others = all.filter((quote) => !told.includes(quote))
  const isRepeated = item.kind !== 'procedure' && timesSaid(item).times > 1
  return (
    <>
      <Quotes quotes={others} />
      {told.length > 0 &&
        (isRepeated ? (
          <Tellings item={item} quotes={told} />
        ) : (
          <Section title={item.edited ? 'As it was first said' : 'Where it was said'}>
            <Conversation item={item} />
          </Section>
        ))}
    </>
  )
}

/** Quotes with no conversation around them: from files, or given word for word. */
export function Quotes({ quotes }: { quotes: Quote[] }): VNode | null {
  if (quotes.length === 0) return null
  return (
    <Section title={quotes.every(({ file }) => file) ? 'Where it is written' : 'In these words'}>
      <ol class="turns">
        {quotes.map(({ quote, lead, at, file, line, goneAt }, index) => (
          <li key={index} class="quoted">
            <Meta>
              {file ? <Text>{placeOf({ file, line })}</Text> : at && <Time at={at} isExact />}
              {goneAt && `Gone from it since ${date(goneAt)}`}
            </Meta>
            <p class="verbatim" dir="auto">
              {lead && `${legible(lead)}\n`}
              <mark>{legible(quote)}</mark>
            </p>
          </li>
        ))}
      </ol>
    </Section>
  )
}

/** One entry for each turn, the latest first. Each opens to its conversation. */
function Tellings({ item, quotes }: { item: Item; quotes: Quote[] }): VNode {
  const [isWhole, setWhole] = useState(false)
  const turns = [
    ...new Set(quotes.toSorted((a, b) => (b.at ?? '').localeCompare(a.at ?? '')).map(({ event }) => event)),
  ]
  return (
    <Section title={`Said ${times(turns.length)}, in ${count(timesSaid(item).sessions, 'session')}`}>
      <ol class="turns">
        {turns.slice(0, isWhole ? undefined : FEW_TELLINGS).map((turn) => (
          <Telling key={turn} item={item} quotes={quotes.filter(({ event }) => event === turn)} />
        ))}
      </ol>
      {turns.length > FEW_TELLINGS && (
        <button type="button" class="link" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
          {isWhole ? 'Show fewer' : `Show all ${turns.length}`}
        </button>
      )}
    </Section>
  )
}

function Telling({ item, quotes }: { item: Item; quotes: Quote[] }): VNode {
  const [isOpen, setOpen] = useState(false)
  const { at, event } = quotes[0] ?? {}
  return (
    <li class="quoted">
      <p class="verbatim" dir="auto">
        {legible(quotes.map(({ quote }) => quote).join(' … '))}
      </p>
      <Meta>
        {at && <Time at={at} isExact />}
        <button type="button" class="link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? 'Hide the conversation' : 'Show the conversation'}
        </button>
      </Meta>
      {isOpen && <Conversation item={item} turn={event} />}
    </li>
  )
}

function Conversation({ item: { id, scope }, turn }: { item: Item; turn?: number }): VNode {
  const query = useQuery(api('background', { id, turn }, scope), { background: true })
  return (
    <Loaded query={query}>
      {({ passages }) => passages.map((passage, at) => <Transcript key={at} passage={passage} />)}
    </Loaded>
  )
}
