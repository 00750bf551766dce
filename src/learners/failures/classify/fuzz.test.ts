import fc from 'fast-check'
import { expect, it } from 'vitest'
import { agent, sql } from '../../../../test/support/agent.js'
import { openMemory, runs } from '../../../../test/support/memory.js'

const pieces = (list: string, joint = ' ') =>
  fc
    .array(
      fc.oneof(
        { weight: 9, arbitrary: fc.constantFrom(...list.split(/ +/)) },
        fc.string({ unit: 'binary', maxLength: 3 }),
      ),
      { maxLength: 25, size: 'max' },
    )
    .map((words) => words.join(joint))

const query = pieces(
  `SELECT INSERT INTO VALUES UPDATE DELETE FROM JOIN ON WHERE WITH AS UNION TOP ( ) , . ; :: * = ? $1 $a$ ' " \` -- /* a b t constructor 1`,
)
const command = pieces(
  `cd cp psql -c python -m git -C bash sudo npx -- -a --b=c ../a ~ / $( ) " ' <<E \n E | && > \0 constructor`,
)
const field = fc.constantFrom(
  'command',
  'path',
  'file_path',
  'sql',
  'params',
  'old_string',
  'workdir',
  'name',
  'value',
  'repo',
  '__proto__',
  'toJSON',
  'toString',
)
const value = fc.oneof(
  query,
  command,
  fc.jsonValue({ maxDepth: 2 }),
  fc.dictionary(field, fc.jsonValue({ maxDepth: 1 })),
)
const request = fc.oneof(
  query.map((text) => sql(text)),
  command.map((text) => ({ tool: 'Bash', input: { command: text } })),
  fc.record({
    tool: fc.constantFrom('Bash', 'Read', 'Edit', 'apply_patch', 'mcp__db__query', 'create_ticket'),
    input: fc.oneof(value, fc.dictionary(field, value, { maxKeys: 4 })),
  }),
)
const error = fc
  .tuple(
    fc.constantFrom(
      'no such column: §',
      'no such table: §',
      'syntax error at or near "§"',
      '§: command not found',
      "unknown option '§'",
      '§: No such file or directory',
      '§ is required',
      "Duplicate entry '§'",
      'invalid value §',
      'EISDIR',
      '§',
    ),
    fc.oneof(fc.constantFrom('a', 't', '-a', 'cp', '../a', 'path', '::', '('), fc.string({ unit: 'binary' })),
  )
  .map(([wording, name]) => wording.split('§').join(name))

it('takes any call, any error and any call after it, and keeps its advice short', async () => {
  const memory = await openMemory()
  await fc.assert(
    fc.asyncProperty(request, error, request, async (first, output, second) => {
      const session = agent(memory, { cwd: '/app' })
      const { advice } = await session.fails(first, output)
      await session.works(second)
      for (const said of [advice, await session.check(first)])
        expect(said.message?.length ?? 0).toBeLessThanOrEqual(500)
    }),
    { seed: 1, numRuns: runs(300) },
  )
})

it.each([
  [
    'more tables than are weighed',
    sql(`SELECT a FROM ${Array.from({ length: 100 }, (_, n) => `t${n}`)}`),
    'no such column: a',
  ],
  ['more substitutions than are read', `echo ${'$('.repeat(2000)}`, 'bash: -c: line 1: unexpected EOF'],
])('holds the repeat of a call with %s, and no other', async (_, input, output) => {
  const memory = await openMemory()
  const session = agent(memory)
  for (let times = 0; times < 4; times++) await session.fails(input, output)
  expect([
    await session.isHeld(input),
    await session.isHeld(sql('SELECT a FROM t1')),
    await session.isHeld('echo'),
  ]).toEqual([true, false, false])
})
