import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { readMemoryFile } from '../src/evaluation/audit/notes.js'
import { readLabels, readSnapshot } from '../src/evaluation/extraction/files.js'
import { extract, learn, open } from '../src/index.js'
import { ground } from '../src/learners/knowledge/model/ground.js'
import { parseReply } from '../src/learners/knowledge/model/parse.js'
import { TurnWindow } from '../src/learners/knowledge/model/window.js'
import { readExamples } from '../src/learners/reflexes/example-file.js'
import { compileAssignment, compileRows } from '../src/sql/mongodb/translator/compile/assignment.js'
import { compileFilter } from '../src/sql/mongodb/translator/compile/filter.js'
import { InferredSchema } from '../src/sql/mongodb/translator/compile/schema.js'
import { compileSelect } from '../src/sql/mongodb/translator/compile/select.js'
import { translate } from '../src/sql/mongodb/translator/index.js'
import { chat, chunked, claude, codex, jsonl } from './support/logs.js'
import { fuzz, JSON_PIECES, mangled, withOddValue } from './support/mangle.js'
import { scratch } from './support/memory.js'

// Whatever a reader is given, it answers or refuses. Each test also checks that a fair share got past the refusals.

const SAID = 'Never run that again, because it breaks the lock file. First pull, then build.'
const REFUSED = `The user doesn't want to proceed. To tell you how to proceed, the user said:\n${SAID}`

const damaged = (samples: unknown[][]) =>
  fc.oneof(
    withOddValue(samples),
    mangled(
      samples.flatMap((records) => [jsonl(records), JSON.stringify(records, null, 1)]),
      JSON_PIECES,
    ),
  )

function onDisk(read: (file: string) => unknown) {
  const file = join(scratch(), 'input')
  return (text: string) => {
    writeFileSync(file, text)
    return read(file)
  }
}

it('learns from a damaged log of any format, or refuses it', async () => {
  const use = { type: 'tool_use', id: 'a', name: 'Bash', input: { command: ['sh', '-c', 'npm i'], file_path: 'a' } }
  const response = { functionResponse: { response: { output: 'Output: x\nExit Code: 1' } } }
  const toolCalls = [
    { id: 'c', name: 'run_shell_command', args: { command: 'x' }, status: 'success', result: [response] },
  ]
  const steps = [
    { source: 'user', message: SAID },
    {
      tool_calls: [{ function_name: 'x', tool_call_id: 'a' }],
      observation: { results: [{ source_call_id: 'a', content: 'Error: x' }] },
    },
  ]
  const logs = [
    [claude.user(SAID), claude.assistant([use]), claude.result('a', REFUSED, true)],
    [
      codex.header({ git: { repository_url: 'https://h/a.git' } }),
      codex.call('a', 'shell', { command: ['ls'], workdir: 'b' }),
      codex.chunk('a', 'running with session ID 1', 'x'),
      codex.executed('b', 'ls', 1, 'x'),
    ],
    [{ sessionId: 's', projectHash: 'p', messages: [{ id: 'm', type: 'gemini', content: 'x', toolCalls }] }],
    [{ schema_version: 'ATIF', session_id: 's', steps }],
    [
      {
        cwd: '/a',
        scope: 'a',
        messages: [{ role: 'user', content: SAID }, chat.call('a', '{}'), chat.result('a', 'x')],
      },
    ],
    [
      {
        tool: 'sql',
        input: { query: 'SELECT a' },
        ok: false,
        code: '42703',
        output: 'x',
        at: 1.7e9,
        cwd: '/a',
        durationMs: 1,
      },
    ],
  ]
  const memory = await open({ store: ':memory:', probes: false })
  let scopes = 0
  const read = (text: string) => {
    const source = { file: 'log', stream: chunked(text, 100), bytes: 0 }
    return learn(memory.with({ scope: `scope ${scopes++}` }), { sources: [source], ignored: [] })
  }
  expect(await fuzz(damaged(logs), read, { runs: 300 })).toBeGreaterThan(0.5)
  await memory.close()
})

it('extracts from turns whatever the refused call held', async () => {
  const inputs = [[{ command: ['sh', '-c', 'npm i'] }], [{ cmd: ['npm', 'i'] }], [{ file_path: 'a' }]]
  const read = (input: string) =>
    extract([{ role: 'user', session: 's', text: SAID, refused: { tool: 'Bash', input: JSON.parse(input) } }])
  expect(await fuzz(withOddValue(inputs), read, { runs: 150, refusals: [] })).toBe(1)
})

it("grounds a model's damaged reply in nothing but what was said", async () => {
  const items = [
    { type: 'lesson', content: 'build', trigger: 'run that', consequence: 'it breaks the lock file', confidence: 1 },
    { type: 'procedure', content: 'a', steps: ['pull', 'build'], critical: 'pull' },
    { type: 'project', content: 'Never run that', quote: 'never run that' },
  ]
  const scene = new TurnWindow({ role: 'user', session: 's', text: SAID }, [])
  let quotes = 0
  const read = (reply: string) => {
    for (const { quote } of ground(parseReply(reply).proposals, scene, 'a').candidates.flatMap(
      (item) => item.evidence,
    )) {
      expect(SAID).toContain(quote)
      quotes++
    }
  }
  await fuzz(damaged([[{ items }]]), read, { refusals: [] })
  expect(quotes).toBeGreaterThan(300)
})

it('reads a damaged file of examples, or refuses it', async () => {
  const tables = mangled(
    ['text,intent,reply\n"a, b",c,d\ne,f,"g\nh"\n', 'x\n#\nlabel;query\n1;a\n'],
    [...'",;\t\n\r#\0'],
  )
  const records = damaged([
    [{ text: 'a', intent: 'b', response: 'c', procedure: 'd' }, ['e', 1]],
    [{ rows: [['a', 'b']] }],
  ])
  expect(await fuzz(fc.oneof(tables, records), onDisk(readExamples))).toBeGreaterThan(0.3)
})

it('reads a damaged snapshot, file of labels or memory file, or refuses it', async () => {
  const turn = { id: 't', role: 'user' as const, session: 's', text: SAID, refused: { tool: 'a', input: {} } }
  const labels = [{ id: 't', text: SAID, labels: [{ class: 'lesson', quote: 'it breaks', note: 'a' }, 'fact'] }]
  const runs = { runs: 200 }
  expect(await fuzz(damaged([[turn]]), onDisk(readSnapshot), runs)).toBeGreaterThan(0.1)
  expect(
    await fuzz(
      damaged([labels]),
      onDisk((file) => readLabels(file, [turn])),
      runs,
    ),
  ).toBeGreaterThan(0.05)
  expect(await fuzz(damaged([labels]), onDisk(readMemoryFile), runs)).toBeGreaterThan(0.3)
})

it('translates and compiles scrambled SQL, or refuses it', async () => {
  const statements = [
    "SELECT DISTINCT n , lower ( s ) AS x FROM t WHERE s LIKE 'a%' AND n IN ( 1 , 2 ) ORDER BY 1 DESC LIMIT 5 OFFSET 1",
    'SELECT s , count ( * ) , round ( avg ( n ) , 2 ) FROM t GROUP BY s HAVING sum ( n ) BETWEEN 1 AND 9',
    "SELECT CASE n WHEN 1 THEN s ELSE 'b' END , coalesce ( n , 0 ) / 2 , n :: text FROM t WHERE d > '2026-01-01'",
    "INSERT INTO t ( n , s ) VALUES ( 1 , 'a' ) , ( - 2 , NULL )",
    "UPDATE t SET n = n * 2 , s = s || 'a' WHERE NOT n IS NULL",
    'DELETE FROM t WHERE n <> 1 OR s = $1',
  ].map((sql) => sql.split(' '))
  const odd =
    `1e999 1e-999 0x1F 1_0 .5 9223372036854775808 '' 'NaN' 'infinity' E'\\\\' B'1' true * t t.* t.n "" "__proto__"
    constructor $0 $9 now() () % ALL DEFAULT date numeric d _id`.split(/\s+/)
  const edit = fc.record({ at: fc.nat(99), cut: fc.nat(1), word: fc.constantFrom(...odd, ...statements.flat()) })
  const scrambled = fc
    .tuple(fc.constantFrom(...statements), fc.array(edit, { minLength: 1, maxLength: 2 }))
    .map(([words, edits]) => edits.reduce((all, { at, cut, word }) => all.toSpliced(at % all.length, cut, word), words))
  const read = async (words: string[]) => {
    const { statement } = await translate(words.join(' '), words.includes('$1') ? ['a'] : [])
    const schema = new InferredSchema(true)
    for (const [field, type] of Object.entries({ n: 'int', s: 'string', d: 'date' })) schema.note(field, type)
    if (statement.kind === 'select') compileSelect(statement, schema, 1)
    else if (statement.kind === 'insert') compileRows(statement, schema)
    else compileFilter(statement.where, schema)
    if (statement.kind === 'update') for (const column of statement.set) compileAssignment(column, schema)
  }
  expect(await fuzz(scrambled, read, { runs: 2000, refusals: ['QueryError'] })).toBeGreaterThan(0.03)
})
