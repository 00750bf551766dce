// `hardwon learn` into an empty store, against a program that only parses the same lines. Both are whole processes,
// timed by the wall clock.
// Usage: node bench/learn.mjs [--quick | FOLDER]. FOLDER holds .jsonl logs of your own, which are only read.
import { readdirSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { writeLogs } from './claude-logs.mjs'
import { BIN, count, duration, inScratchFolder, median, timedProcess } from './support.mjs'

const MB = 1_000_000
const SIZES = { full: [100 * MB, 1000 * MB], quick: [4 * MB, 40 * MB] }
const BASELINE_RUNS = 3
const MOST_RESIDENT_MB = 300

const PARSE_LINES = `
  import { createReadStream, readdirSync } from 'node:fs'
  import { join } from 'node:path'
  import { createInterface } from 'node:readline'
  for (const name of readdirSync(process.argv[1], { recursive: true }).filter((name) => name.endsWith('.jsonl'))) {
    const input = createReadStream(join(process.argv[1], name))
    for await (const line of createInterface({ input, crlfDelay: Infinity })) try { JSON.parse(line) } catch {}
  }`

function measure(logs, bytes) {
  return inScratchFolder((home) => {
    const parsings = Array.from({ length: BASELINE_RUNS }, () =>
      timedProcess(['--input-type=module', '-e', PARSE_LINES, logs], { home }),
    )
    const { stdout, ...usage } = timedProcess([BIN, 'learn', logs, '--json', '--store', join(home, 'memory.db')], {
      home,
    })
    const size = `${Number((bytes / MB).toPrecision(2))} MB`
    return { ...usage, bytes, size, parseMs: median(parsings.map(({ ms }) => ms)), calls: JSON.parse(stdout).newCalls }
  })
}

function measureGenerated(bytes, layout) {
  return inScratchFolder(async (logs) => {
    const written = writeLogs(logs, bytes, layout)
    const measured = await measure(logs, written.bytes)
    if (measured.calls !== written.calls) throw new Error(`${measured.calls} of ${written.calls} calls were learned.`)
    return measured
  })
}

function timeRow({ size, calls, ms, cpuMs, parseMs }) {
  return {
    work: `learn, ${size} with ${count(calls)} calls`,
    measured: `${duration(ms)}, ${duration(cpuMs)} of CPU`,
    against: `readline and JSON.parse, ${duration(parseMs)}`,
    ratio: ms / parseMs,
    target: '',
  }
}

function memoryRow({ size, resident }, layout) {
  return {
    work: `learn, peak memory, ${size} ${layout}`,
    measured: `${Math.round(resident / MB)} MB resident`,
    against: `${MOST_RESIDENT_MB} MB`,
    ratio: resident / MB / MOST_RESIDENT_MB,
    target: 'at most 1',
  }
}

export async function run({ quick = false } = {}) {
  const [tenth, whole] = quick ? SIZES.quick : SIZES.full
  const small = await measureGenerated(tenth)
  const large = await measureGenerated(whole)
  const perMb = ({ ms, bytes }) => (ms * MB) / bytes
  return [
    timeRow(small),
    timeRow(large),
    {
      work: `learn, time a megabyte at ${large.size}`,
      measured: duration(perMb(large)),
      against: `at ${small.size}, ${duration(perMb(small))}`,
      ratio: perMb(large) / perMb(small),
      target: 'at most 1.2',
    },
    memoryRow(large, 'as a file a session'),
    memoryRow(await measureGenerated(tenth, { oneFile: true }), 'in one file'),
    memoryRow(await measureGenerated(tenth, { callsPerSession: 3 }), 'in small files'),
  ]
}

async function runOn(logs) {
  const files = readdirSync(logs, { recursive: true }).filter((name) => name.endsWith('.jsonl'))
  const measured = await measure(
    logs,
    files.reduce((sum, name) => sum + statSync(join(logs, name)).size, 0),
  )
  return [timeRow(measured), memoryRow(measured, `in ${count(files.length)} files`)]
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [argument] = process.argv.slice(2)
  const quick = argument === '--quick'
  const rows = argument && !quick ? await runOn(resolve(argument)) : await run({ quick })
  for (const { work, measured, against, ratio } of rows)
    console.log(`${work}: ${measured}, against ${against}: ${ratio.toFixed(2)}`)
}
