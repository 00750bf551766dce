import type { VNode } from 'preact'
import { api } from '../api/index.js'
import type { Ref } from '../api/types.js'
import { go, linkWith, selecting, watchPlace } from '../state/route.js'
import { useRole, useSession } from '../state/session.js'
import { Confirm, Opener } from './dialog.js'
import { Prose } from './text.js'

interface ForgetProps {
  target: Ref
  noun: string
  words: string
  name?: string
}

/** Erases the selected thing or a part of it, once its owner has confirmed. */
export function Forget({ target, noun, words, name = 'Forget…' }: ForgetProps): VNode | null {
  // Under "All scopes" none is named, and so every copy goes.
  const { scope, scopes } = useSession()
  if (!useRole('owner')) return null
  async function forget(): Promise<string> {
    const isStillHere = watchPlace()
    await api('forget', { id: target.id }, scope === undefined ? undefined : target.scope).send()
    if (isStillHere()) go(linkWith(selecting(undefined)), { replace: true })
    return `The ${noun} was forgotten.`
  }
  return (
    <Opener name={name} tone="ghost">
      <Confirm title={`Forget this ${noun}?`} verb="Forget for good" act={forget}>
        <blockquote class="clamped">
          <Prose>{words}</Prose>
        </blockquote>
        <p>It is erased from the store, with the words that it came from. Not even a rollback brings it back.</p>
        {scope === undefined && scopes.length > 1 && <p>Any copy in another scope is erased too.</p>}
      </Confirm>
    </Opener>
  )
}
