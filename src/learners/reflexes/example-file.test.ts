import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { scratch } from '../../../test/support/memory.js'
import { type Columns, readExamples } from './example-file.js'

function read(content: string | Buffer, columns?: Columns, encoding?: string) {
  const file = join(scratch(), 'examples')
  writeFileSync(file, content)
  return readExamples(file, columns, encoding)
}

const EXAMPLES = [
  { text: 'a café, please', intent: 'order' },
  { text: 'bye', intent: '7' },
]
const CSV = 'text,intent\n"a café, please",order\nbye,7\n'
const [ONE, TWO] = ['{"text":"a café, please","intent":"order"}', '{"text":"bye","label":7}']

it.each<[string, string | Buffer, Columns?]>([
  ['CSV with a mark and CRLF', `\ufeff${CSV.replaceAll('\n', '\r\n')}`],
  ['UTF-16 with tabs', Buffer.from('\ufefftext\tintent\na café, please\torder\nbye\t7', 'utf16le')],
  [
    'semicolons under a title',
    'sep=;\nRequests, March;;\n;;\nNo;Intent ;Utterance\n1;order;a café, please\n;;\n2;7;bye',
  ],
  ['two exports joined', 'text,intent\n"a café, please",order\n# April\ntext,intent\nbye,7,\n'],
  ['other headers', 'Frage|Absicht\na café, please|order\nbye|7', { text: 'frage', intent: 'Absicht' }],
  ['no header', 'order,"a café, please"\n7,bye', { text: '2', intent: '1' }],
  ['JSON Lines in a fence', `\`\`\`json\n// seeds\n${ONE},\n\n${TWO}\n\`\`\`\n`],
  ['a JSON array', `[\n${ONE},\n${TWO}\n]`],
  ['a JSON array under a comment', `// seeds\n[${ONE}, ${TWO}]`],
  ['a JSON array with remarks and a trailing comma', `[\n${ONE}, // checked\n${TWO},\n]`],
  ['pairs in an object', '{"rows": [["a café, please", "order"], ["bye", 7]]}'],
])('reads %s', async (_form, content, columns) => {
  expect(await read(content, columns)).toEqual({ examples: EXAMPLES, problems: [], respelled: [] })
})

it('reads a regional encoding only when it is named', async () => {
  const bytes = Buffer.from(CSV, 'latin1')
  await expect(read(bytes)).rejects.toThrow(/not UTF-8.*--encoding/)
  expect(await read(bytes, {}, 'windows-1252')).toMatchObject({ examples: EXAMPLES })
})

it('takes responses from a file, but never a source', async () => {
  const { examples } = await read('text,intent,reply,source\nhi,greeting,"Hello,\nyou",bootstrap')
  expect(examples).toEqual([{ text: 'hi', intent: 'greeting', response: 'Hello,\nyou' }])
})

it('reads an intent in its commonest spelling, and says so', async () => {
  const { examples, respelled } = await read('text,intent\nhi,Greeting.\nhey,greeting\nhello,greeting')
  expect(examples.map(({ intent }) => intent)).toEqual(Array(3).fill('greeting'))
  expect(respelled).toEqual([{ from: 'Greeting.', to: 'greeting' }])
})

it.each([
  ['text,intent\nhi,greeting\nwell, hi,greeting', /^line 3: It has 3 cells, not 2/],
  ['text,intent\nhi,greeting\nhello,', /^line 3: The intent must be/],
  [`${ONE}\n{"text":`, /^line 2: It is not valid JSON/],
  [`[${ONE}, {"text":"hi"}]`, /^record 2: It lacks the field/],
])('names the bad row of %j', async (content, problem) => {
  expect(await read(content)).toMatchObject({ examples: [{}], problems: [expect.stringMatching(problem)] })
})

it.each([
  ['', /is empty/],
  ['text,intent\n', /holds no examples/],
  ['hi,greeting\n', /--text-column/],
  ['text,intent\nhi,greeting\n"oops,greeting\nbye,farewell', /quote that is never closed, after line 2/],
])('refuses %j', async (content, cause) => {
  await expect(read(content)).rejects.toThrow(cause)
})
