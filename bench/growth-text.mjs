// Whether the readers of text take time in proportion to their input, on awkward input at two sizes.
// Usage: node bench/growth-text.mjs [--quick]
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { duration, inScratchFolder, load } from './support.mjs'
import { FILES, LOGS, PROSE, REPLIES, SQL } from './text-shapes.mjs'

/** A reader that is quadratic shows a growth of this much, and a linear one of 1. */
const SCALE = 8
const MOST_GROWTH = 3
/** Shorter times are mostly noise. */
const FLOOR_MS = 5
const REFUSALS = ['InputError', 'Refusal', 'SqlError']

/** Each reader: its name, its shapes, the larger size in characters, and how to call it. */
async function readers(folder) {
  const { extract } = await load('learners/knowledge/extract/extract.js')
  const { extractInstructions } = await load('learners/knowledge/extract/instructions.js')
  const { parseReply } = await load('learners/knowledge/model/parse.js')
  const { ground } = await load('learners/knowledge/model/ground.js')
  const { TurnWindow } = await load('learners/knowledge/model/window.js')
  const { readLog } = await load('integrations/transcripts/read.js')
  const { readExamples } = await load('learners/reflexes/example-file.js')
  const { readMemoryFile } = await load('evaluation/audit/notes.js')
  const { readSnapshot } = await load('evaluation/extraction/files.js')
  const said = (text, role = 'user') => ({ role, text, session: 's' })
  const saved = (read) => (text) => {
    writeFileSync(join(folder, 'input'), text)
    return read(join(folder, 'input'))
  }
  const inLog = async (text) => {
    for await (const _batch of readLog({ file: 'log', stream: chunksOf(Buffer.from(text)) }));
  }
  // A reply is checked against its turn, so the turn grows with it.
  const sceneFor = (reply) => new TurnWindow(said('Run it, or it breaks. '.repeat(reply.length / 200)), [])
  const inReply = (text) => ground(parseReply(text).proposals, sceneFor(text), 'a')
  return [
    ['turns', PROSE, 96_000, (text) => extract([said(text, 'assistant'), said(text)])],
    ['instruction files', PROSE, 160_000, (text) => extractInstructions(text, 'AGENTS.md')],
    ["a model's replies", REPLIES, 96_000, inReply],
    ['logs', LOGS, 1_600_000, inLog],
    ['SQL for MongoDB', SQL, 32_000, await translator()],
    ['examples', FILES, 400_000, saved(readExamples)],
    ['memory files', FILES, 400_000, saved(readMemoryFile)],
    ['snapshots', FILES, 400_000, saved(readSnapshot)],
  ]
}

async function translator() {
  const { translate } = await load('sql/mongodb/translator/index.js')
  const { InferredSchema } = await load('sql/mongodb/translator/compile/schema.js')
  const { compileSelect } = await load('sql/mongodb/translator/compile/select.js')
  const { compileRows } = await load('sql/mongodb/translator/compile/assignment.js')
  return async (sql) => {
    const { statement, fields } = await translate(sql, sql.includes('$1') ? [1] : [])
    const schema = new InferredSchema(true)
    for (const field of fields) schema.note(field, 'int')
    if (statement.kind === 'select') compileSelect(statement, schema, 1)
    if (statement.kind === 'insert') compileRows(statement, schema)
  }
}

async function* chunksOf(bytes) {
  for (let at = 0; at < bytes.length; at += 65_536) yield bytes.subarray(at, at + 65_536)
}

function textOf([head, unit, tail], size) {
  const runs = head.split('¶').length - 1
  const room = runs > 0 ? size / 2 : size
  const count = Math.floor(room / unit.replaceAll('§', '000000').length)
  const numbered = (_, number) => unit.replaceAll('§', String(100_000 + number))
  const body = unit.includes('§') ? Array.from({ length: count }, numbered).join('') : unit.repeat(count)
  return head.replaceAll('¶', 'x'.repeat(room / Math.max(1, runs))) + body + tail
}

/** Processor time in milliseconds. Anything thrown but a refusal ends the benchmark. */
async function cost(read, text) {
  const before = process.cpuUsage()
  try {
    await read(text)
  } catch (error) {
    if (!REFUSALS.includes(error.name)) throw new Error(`Crashed on ${nameOf([text])}`, { cause: error })
  }
  const { user, system } = process.cpuUsage(before)
  return (user + system) / 1000
}

async function growthOf(read, shape, size) {
  const [small, large] = [textOf(shape, size / SCALE), textOf(shape, size)]
  const times = { small: Infinity, large: Infinity, growth: Infinity }
  // A collection or a compilation can spoil one reading, but rarely three.
  for (let tries = 0; tries < 3 && times.growth > MOST_GROWTH / 2; tries++) {
    times.small = Math.min(times.small, await cost(read, small))
    times.large = Math.min(times.large, await cost(read, large))
    times.growth = times.large / Math.max(times.small, FLOOR_MS) / SCALE
  }
  return { ...times, shape }
}

function nameOf(shape) {
  return JSON.stringify(shape.map((part) => part.slice(0, 40)).join('…'))
}

export function run({ quick = false } = {}) {
  return inScratchFolder(async (folder) => {
    const rows = []
    for (const [name, shapes, fullSize, read] of await readers(folder)) {
      const size = quick ? fullSize / 4 : fullSize
      const found = []
      for (const shape of shapes) found.push(await growthOf(read, shape, size))
      const most = (field) => found.reduce((one, other) => (other[field] > one[field] ? other : one))
      const [steepest, slowest] = [most('growth'), most('large')]
      rows.push({
        work: `growth of ${name}, the steepest of ${shapes.length} shapes`,
        measured: `${duration(steepest.large)} for ${nameOf(steepest.shape)}; none over ${duration(slowest.large)}`,
        against: `${SCALE} × ${duration(Math.max(steepest.small, FLOOR_MS))} at an eighth of ${size / 1000} kB`,
        ratio: steepest.growth,
        target: `at most ${MOST_GROWTH}`,
      })
    }
    return rows
  })
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const { work, measured, against, ratio } of await run({ quick: process.argv.includes('--quick') }))
    console.log(`${work}: ${ratio.toFixed(2)}; ${measured}, against ${against}`)
}
