import { type ComponentChildren, toChildArray, type VNode } from 'preact'
import { useId } from 'preact/hooks'
import { useSession } from '../state/session.js'
import { number } from './format.js'
import { Text } from './text.js'

export type Tone = 'good' | 'warn' | 'bad' | 'plain'

interface Titled {
  title: string
  children?: ComponentChildren
}

/** A card on a page. */
export function Card({ title, aside, children }: Titled & { aside?: ComponentChildren }): VNode {
  const id = useId()
  return (
    <section class="card" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  )
}

/** A part of one thing's details. */
export function Section({ title, tone, children }: Titled & { tone?: Tone }): VNode {
  return (
    <section class={tone ? `part boxed ${tone}` : 'part'}>
      <h3>{title}</h3>
      {children}
    </section>
  )
}

export function Empty({ title, children }: Titled): VNode {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  )
}

export function Badge({ tone, children }: { tone: Tone; children: string }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>
}

/** Small facts in a line. A scope is named only where the picker does not tell it. */
export function Meta({ children, scope }: { children: ComponentChildren; scope?: string }): VNode {
  const session = useSession()
  const isAmbiguous = scope && (session.scope === undefined ? session.scopes.length > 1 : scope !== session.scope)
  const facts = toChildArray([children, isAmbiguous && <Text key="scope">{scope}</Text>]).filter(Boolean)
  return (
    <span class="meta">
      {facts.map((fact, at) => (
        <span key={at} class={isAmbiguous && at === facts.length - 1 ? 'scope' : undefined}>
          {fact}{' '}
        </span>
      ))}
    </span>
  )
}

interface CountedProps {
  amount: number | undefined
  /** What was counted, for a screen reader, where the row does not say it. */
  meaning: string
  /** In place of the sign for times. */
  unit?: string
  children: ComponentChildren
}

/** A row that leads with the number by which its list is sorted. */
export function Counted({ amount, meaning, unit, children }: CountedProps): VNode {
  return (
    <span class={unit ? 'counted costed' : 'counted'}>
      {amount !== undefined && (
        <span class="times" title={`${number(amount)} ${meaning}`}>
          {number(amount)}
          <span aria-hidden="true">{unit ? ` ${unit}` : '×'}</span>
          <span class="unseen"> {meaning}: </span>
        </span>
      )}
      {children}
    </span>
  )
}

export function Figures({ children }: { children: ComponentChildren }): VNode {
  return <dl class="figures">{children}</dl>
}

export function Figure({ name, value, note }: { name: string; value: string; note?: string }): VNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd class="value">{value}</dd>
      {note && <dd class="note">{note}</dd>}
    </div>
  )
}

/** Parts of a whole. It only pictures numbers that are written beside it. */
export function Shares({ parts }: { parts: Partial<Record<Tone, number>> }): VNode {
  const drawn = Object.entries(parts).filter(([, amount]) => amount > 0)
  const whole = drawn.reduce((sum, [, amount]) => sum + amount, 0)
  return (
    <span class="shares" aria-hidden="true">
      {drawn.map(([tone, amount]) => (
        <span key={tone} class={tone} style={{ width: `${(100 * amount) / whole}%` }} />
      ))}
    </span>
  )
}
