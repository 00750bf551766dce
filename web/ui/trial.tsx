import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { Request } from '../api/index.js'
import { useQuery } from '../api/use-query.js'
import { route } from '../state/route.js'
import { useSession } from '../state/session.js'
import { Button } from './button.js'
import { Form, Select } from './form.js'
import { Loaded } from './loaded.js'
import { legible } from './text.js'

interface TryFormProps<Result> {
  title: string
  purpose: string
  /** What the fields would ask, as they stand. */
  request: Request<Result>
  show(result: Result): VNode
  children: ComponentChildren
}

/** A question to the memory that changes nothing. An answer is shown only beside the fields that asked it. */
export function TryForm<Result>({ title, purpose, request, show, children }: TryFormProps<Result>): VNode {
  const [asked, setAsked] = useState<string>()
  const query = useQuery(asked === request.key ? request : undefined, { once: true })
  const sheet = useRef<HTMLDivElement>(null)
  useLayoutEffect(() => sheet.current?.querySelector<HTMLElement>('input, textarea')?.focus(), [])
  function ask(): void {
    setAsked(request.key)
    query.retry()
  }
  return (
    <div class="stack" ref={sheet}>
      <header class="heading">
        <h2>{title}</h2>
        <p class="quiet">{purpose}</p>
      </header>
      <Form label={title} onSubmit={ask}>
        {children}
        <div class="actions">
          <Button tone="primary">Try it</Button>
        </div>
      </Form>
      <div role="status">
        <Loaded query={query}>{show}</Loaded>
      </div>
    </div>
  )
}

/** The one scope in which to try something, at first that of the row that was open, and a field to choose another. */
export function useScopeField(): [scope: string, field: VNode | undefined] {
  const { me, scope, scopes } = useSession()
  const [picked, setPicked] = useState(route.value.params.in)
  const value = scope ?? picked ?? (scopes.includes(me.scope) ? me.scope : (scopes[0] ?? me.scope))
  if (scope !== undefined || scopes.length < 2) return [value, undefined]
  const field = <Select label="In scope" value={value} options={scopes} nameOf={legible} onChange={setPicked} />
  return [value, field]
}
