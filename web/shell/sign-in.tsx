import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { identify } from '../api/index.js'
import { useQuery } from '../api/use-query.js'
import { announce } from '../state/notice.js'
import { offeredToken, refusal, token } from '../state/stored.js'
import { Button } from '../ui/button.js'
import { Field, Form } from '../ui/form.js'
import { Brand } from './header.js'

/** Signs in with a link's token if the server takes it, and otherwise leaves the present sign-in alone. */
export function SignInByLink({ offered }: { offered: string }): VNode {
  const { isLoading, error } = useQuery(identify(offered), { once: true })
  useLayoutEffect(() => {
    if (isLoading) return
    if (error === undefined) token.value = offered
    else announce(`The link’s token was not used. ${error}`, 'failure')
    offeredToken.value = undefined
  }, [isLoading, error, offered])
  return <p class="loading">Loading…</p>
}

/** Asks for a token. The address is left alone, so signing in leads to the place that was asked for. */
export function SignIn(): VNode {
  const [typed, setTyped] = useState('')
  const reason = refusal.value
  const page = useRef<HTMLElement>(null)
  useLayoutEffect(() => {
    document.title = 'Sign in · Hardwon'
    page.current?.querySelector('input')?.focus()
  }, [])
  // People paste the whole link as often as the token in it.
  function submit(): void {
    token.value = /[?&]token=([^&\s]+)/.exec(typed)?.[1] ?? typed.trim()
  }
  return (
    <main class="sign-in" ref={page}>
      <Form label="Sign in" class="form card" onSubmit={submit}>
        <Brand />
        <h1>Sign in</h1>
        {reason && (
          <p class="failure" role="alert">
            {reason}
          </p>
        )}
        <Field label="Token" value={typed} onChange={setTyped} isCode isSecret />
        <Button tone="primary">Sign in</Button>
        <p class="quiet">
          On your own machine, <code>hardwon ui</code> opens this page signed in. For a shared server, its owner makes
          you a token with <code>hardwon token issue</code>.
        </p>
      </Form>
    </main>
  )
}
