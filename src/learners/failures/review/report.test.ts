import { expect, it } from 'vitest'
import { agent, edit, NO_PYTHON } from '../../../../test/support/agent.js'
import { openMemory } from '../../../../test/support/memory.js'

it('lists what keeps failing, and only counts what has retired, expired or missed in one session', async () => {
  const memory = await openMemory()
  const longAgo = { at: new Date(Date.now() - 40 * 86_400_000).toISOString() }
  const editor = agent(memory)
  for (const _time of [1, 2, 3]) {
    await agent(memory, longAgo).fails('rg a', 'bash: rg: command not found')
    await agent(memory).fails('jq .', 'bash: jq: command not found')
    await agent(memory).fails('python a.py', NO_PYTHON)
    await editor.fails(edit('/app/a.ts'), 'String to replace not found in file.')
  }
  await agent(memory).works('jq .')
  const report = await memory.report()
  expect(report).toMatchObject({ failures: 12, repeats: 8, fixed: [] })
  expect(report.costliest.map(({ culprit }) => culprit.name)).toEqual(['python'])
  expect(report.defects.map(({ rule }) => rule.culprit.name)).toEqual(['python'])

  await memory.mute(report.defects[0].rule.id)
  expect(await memory.report()).toMatchObject({ costliest: [{ muted: true }], defects: [] })
})
