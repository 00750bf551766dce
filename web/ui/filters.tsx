import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { go, linkWith, type Params, route } from '../state/route.js'
import { Key } from './button.js'
import { number } from './format.js'
import { FIRST_PAGE } from './pager.js'

/** Longer than the gap between two keys of a word. */
const TYPING_PAUSE_MS = 200

interface Choice {
  name: string
  /** Absent for the default. */
  value?: string
  amount?: number
}

interface ChoicesProps {
  label: string
  param: string
  choices: Choice[]
  /** Other parameters that a choice changes. */
  also?: Params
}

/** Links that set one parameter of the address. */
export function Choices({ label, param, choices, also }: ChoicesProps): VNode {
  const chosen = route.value.params[param]
  return (
    <nav class="choices" aria-label={label}>
      {choices.map(({ name, value, amount }) => (
        <a key={name} href={linkWith({ ...FIRST_PAGE, ...also, [param]: value })} aria-current={value === chosen}>
          {name} {amount !== undefined && <span class="amount">{number(amount)}</span>}
        </a>
      ))}
    </nav>
  )
}

/** Writes what is typed to the address. A whole search is one step of history. */
export function Search({ label }: { label: string }): VNode {
  const { search = '' } = route.value.params
  const [typed, setTyped] = useState<string>()
  const timer = useRef<number | undefined>(undefined)
  useLayoutEffect(() => () => clearTimeout(timer.current), [])

  function type(text: string): void {
    setTyped(text)
    clearTimeout(timer.current)
    timer.current = window.setTimeout(() => submit(text), TYPING_PAUSE_MS)
  }

  function submit(text: string): void {
    clearTimeout(timer.current)
    go(linkWith({ ...FIRST_PAGE, search: text }), { replace: search !== '' })
    setTyped(undefined)
  }

  return (
    <search class="search">
      <input
        type="search"
        aria-label={label}
        aria-keyshortcuts="/"
        placeholder={label}
        value={typed ?? search}
        onInput={(event) => type(event.currentTarget.value)}
        onKeyDown={({ key, isComposing, currentTarget }) => {
          if (key !== 'Enter' || isComposing) return
          // The next key is meant for the results, so the pause is not waited out.
          if (typed !== undefined) submit(typed)
          leave(currentTarget)
        }}
      />
      <Key name="/" />
    </search>
  )
}

/** To the results, where single keys work again and Tab reaches the first row. */
function leave(box: HTMLElement): void {
  box.closest('.index')?.querySelector<HTMLElement>('.rows')?.focus()
}
