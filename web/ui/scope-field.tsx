import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useSession } from '../state/session.js'
import { legible } from './text.js'

export function ScopeOptions({ scopes }: { scopes: string[] }): VNode {
  return (
    <>
      {scopes.map((scope) => (
        <option key={scope} value={scope}>
          {legible(scope)}
        </option>
      ))}
    </>
  )
}

/** The one scope in which to try something, and a field to choose it where several are in view. */
export function useScopeField(): [scope: string, field: VNode | undefined] {
  const { me, scope, scopes } = useSession()
  const [picked, setPicked] = useState<string>()
  const value = scope ?? picked ?? (scopes.includes(me.scope) ? me.scope : (scopes[0] ?? me.scope))
  if (scope !== undefined || scopes.length < 2) return [value, undefined]
  const field = (
    <label class="field">
      In scope
      <select value={value} onChange={(event) => setPicked(event.currentTarget.value)}>
        <ScopeOptions scopes={scopes} />
      </select>
    </label>
  )
  return [value, field]
}
