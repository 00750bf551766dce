import type { ComponentChildren, VNode } from 'preact'
import type { Query } from '../api/use-query.js'
import { Button } from './button.js'
import { Text } from './text.js'

/** A failed request, with the way to send it again. */
export function Failure({ of: { error, retry } }: { of: { error?: string; retry(): void } }): VNode | null {
  if (error === undefined) return null
  return (
    <div class="failure" role="alert">
      <p>
        <Text>{error}</Text>
      </p>
      <Button onPress={retry}>Try again</Button>
    </div>
  )
}

interface LoadedProps<Result> {
  query: Query<Result>
  children(data: Result): ComponentChildren
}

/** A query's answer, or why there is none yet. */
export function Loaded<Result>({ query, children }: LoadedProps<Result>): VNode {
  return (
    <>
      <Failure of={query} />
      {query.data === undefined ? query.isLoading && <p class="loading">Loading…</p> : children(query.data)}
    </>
  )
}
