import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { expect, it, onTestFinished } from 'vitest'
import { agent } from '../../../test/support/agent.js'
import { checkoutWith } from '../../../test/support/checkout.js'
import { built } from '../../../test/support/cli.js'
import { clientOf } from '../../../test/support/http.js'
import { openMemory, scratch, scratchStore } from '../../../test/support/memory.js'

/** The parameters of the link that `hardwon ui` prints in a folder, and a client with its token. */
async function runUi(cwd: string, ...args: string[]) {
  const command = [built('cli/bin.cjs'), 'ui', '--json', '--no-open', '--port', '0', ...args]
  const child = spawn(process.execPath, command, { cwd, env: { HOME: scratch() } })
  const exited = once(child, 'exit')
  onTestFinished(async () => void (child.kill() && (await exited)))
  const { url, link } = JSON.parse((await once(createInterface(child.stdout), 'line'))[0])
  const params = new URLSearchParams(link.split('?')[1])
  return { scope: params.get('scope'), owner: clientOf(url, params.get('token')) }
}

it('opens on the project that it is run in, or on all scopes if nothing is known of that', async () => {
  const [store, known] = [scratchStore(), checkoutWith({})]
  await agent(await openMemory({ store, cwd: known, scope: undefined, probes: true })).works('ls')
  const opened = await Promise.all([known, scratch()].map((cwd) => runUi(cwd, '--store', store)))
  expect(opened.map(({ scope }) => scope)).toEqual(['example.com/team/shop', null])
})

it('takes its folder for the checkout of a scope that it is given, and says what is wrong with the rules file', async () => {
  const rule = (id: string, when: string) => `[[rules]]\nid = "${id}"\nquote = "No."\nbindings = [{ when = ${when} }]\n`
  const cwd = checkoutWith({ '.hardwon/rules.toml': `version = 1\n${rule('npm', '"npm"')}${rule('broken', '{}')}` })
  const { owner } = await runUi(cwd, '--scope', 'named')
  const tryIn = (scope: string) => owner.post(`/v1/page/try?scope=${scope}`, { tool: 'Bash', text: 'npm ci' })
  expect([(await tryIn('named')).advice.action, (await tryIn('other')).advice.action]).toEqual(['hold', 'pass'])
  expect(await owner.get('/v1/page/rules?scope=named')).toMatchObject({
    rules: [{ id: 'npm' }],
    fileProblems: [expect.stringMatching(/rules\.toml:\d+: .*empty/)],
  })
})
