import { expect, it } from 'vitest'
import { bash, hookUser, NOT_FOUND } from './support/hooks.js'

const REPORT_LOADED = `process.on('exit', () => {
  const packages = Object.keys(require.cache).filter((file) => file.includes('node_modules'))
  const builtins = process.moduleLoadList.filter((name) => /^NativeModule (http|tls|crypto|zlib|child_process)$/.test(name))
  require('node:fs').writeSync(2, JSON.stringify([...packages, ...builtins]))
})`

it('loads no package and no heavy part of Node for a tool call on a SQLite store', async () => {
  const { run, event, write, teach, errors } = hookUser()
  await teach()
  const env = { NODE_OPTIONS: `--require "${write('report.cjs', REPORT_LOADED)}"` }
  const events = [
    event('PreToolUse', bash('frob --all', 't1')),
    event('PostToolUse', { ...bash('ls', 't2'), tool_response: { stdout: 'a' } }),
    event('PostToolUseFailure', { ...bash('frob --all', 't3'), error: `Exit code 127\n${NOT_FOUND}` }),
  ]
  const answers = []
  for (const input of events) answers.push(await run(['hook', 'claude-code'], { input, env }))
  expect(errors()).toBe('')
  expect(answers.map(({ stdout }) => stdout.includes('frob3'))).toEqual([true, false, true])
  expect(answers.map(({ stderr }) => stderr)).toEqual(['[]', '[]', '[]'])
})
