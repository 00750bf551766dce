import { type ComponentChildren, createContext, type VNode } from 'preact'
import { useContext } from 'preact/hooks'
import type { Query } from '../api/use-query.js'
import { Button } from './button.js'
import { Text } from './text.js'

/** The error that is shown above the whole page. Parts that still show their last answer do not repeat it. */
export const PageError = createContext<string | undefined>(undefined)

/** A failed request, with the way to send it again. */
export function Failure({ of: { data, error, retry } }: { of: Partial<Query<unknown>> }): VNode | null {
  const pageError = useContext(PageError)
  if (error === undefined || (error === pageError && data !== undefined)) return null
  return (
    <div class="failure" role="alert">
      <p>
        <Text>{error}</Text>
      </p>
      {retry && <Button onPress={retry}>Try again</Button>}
    </div>
  )
}

interface LoadedProps<Result> {
  query: Query<Result>
  /** What is being done, for an answer that may take some seconds. */
  progress?: string
  children(data: Result): ComponentChildren
}

/** A query's answer, or why there is none yet. */
export function Loaded<Result>({ query, progress = 'Loading…', children }: LoadedProps<Result>): VNode {
  return (
    <>
      <Failure of={query} />
      {query.data === undefined ? query.isLoading && <p class="loading">{progress}</p> : children(query.data)}
    </>
  )
}
