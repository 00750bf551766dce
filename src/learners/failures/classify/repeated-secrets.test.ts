import { expect, it } from 'vitest'
import { openMemory } from '../../../../test/support/memory.js'
import { HIDDEN, PASSWORD } from '../../../../test/support/secrets.js'

async function storedError(input: unknown, output: string): Promise<string> {
  const memory = await openMemory({ scope: 'shop' })
  await memory.record({ tool: 'bash', input, session: 's' }, { ok: false, exitCode: 1, output })
  const lines: string[] = []
  for await (const line of memory.export()) lines.push(line)
  return lines.map((line) => JSON.parse(line)).find(({ type }) => type === 'call').body.result.output
}

it.each([
  [{ command: `deploy --token ${PASSWORD}` }, PASSWORD],
  [{ command: 'deploy --password swordfish' }, 'swordfish'],
  [{ command: `${'true && '.repeat(1200)}DB_PW=${PASSWORD} deploy` }, PASSWORD],
  [{ command: ['mysql', `-p${PASSWORD}`] }, PASSWORD],
  [{ command: 'deploy', headers: { Authorization: `Bearer ${PASSWORD}` } }, PASSWORD],
])('removes a secret that an error repeats without its flag, case %#', async (input, secret) => {
  expect(await storedError(input, `error: '${secret}' was refused`)).toBe(`error: '${HIDDEN}' was refused`)
})

it.each([
  ['PGPASSWORD=postgres psql', 'FATAL: role "postgres" does not exist'],
  ['PGPASSWORD=orchard psql -d orchard', 'FATAL: database "orchard" does not exist'],
  ['deploy --password connect', 'error: connection refused'],
])('keeps the ordinary words of the error after %s', async (command, output) => {
  expect(await storedError({ command }, output)).toBe(output)
})
