import type { ComponentChildren, VNode } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import type { Request } from '../api/index.js'
import { useQuery } from '../api/use-query.js'
import { Button } from './button.js'
import { Form } from './form.js'
import { Loaded } from './loaded.js'

interface TrialProps<Result> {
  title: string
  purpose: string
  /** What the fields would ask, as they stand. */
  request: Request<Result>
  show(result: Result): VNode
  children: ComponentChildren
}

/** A question to the memory that changes nothing. An answer is shown only beside the fields that asked it. */
export function Trial<Result>({ title, purpose, request, show, children }: TrialProps<Result>): VNode {
  const [asked, setAsked] = useState<string>()
  const query = useQuery(asked === request.key ? request : undefined, { once: true })
  const sheet = useRef<HTMLDivElement>(null)
  useEffect(() => sheet.current?.querySelector('input')?.focus(), [])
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
