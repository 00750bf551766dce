// The time from `hardwon scan` or `hardwon init --yes` to its screen, on one project's logs. Each is a whole process,
// timed by the wall clock. A scan reads for a fixed time, so a busy machine shows in how little was read.
// Usage: node bench/scan.mjs [--quick]
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { writeLogs } from './claude-logs.mjs'
import { BIN, count, duration, inScratchFolder, timedProcess } from './support.mjs'

const MB = 1_000_000
const BYTES = { full: 1000 * MB, quick: 40 * MB }
const TARGET_MS = 15_000
const LAYOUTS = {
  'a file a session': {},
  'one file': { oneFile: true },
  'small files': { callsPerSession: 8 },
}
const COMMANDS = { scan: ['scan'], init: ['init', '--yes', '--host', 'claude-code'] }
const INSTRUCTIONS = 'Always run `npm run lint` before committing.\n'

function measure(bytes, layout) {
  return inScratchFolder((home) => {
    const cwd = join(home, 'project')
    mkdirSync(cwd)
    writeFileSync(join(cwd, 'CLAUDE.md'), INSTRUCTIONS)
    writeLogs(join(home, '.claude/projects/project'), bytes, { ...LAYOUTS[layout], cwd })
    return Object.entries(COMMANDS).map(([name, args]) => {
      const { stdout, ...usage } = timedProcess([BIN, ...args, '--json'], { home, cwd })
      const result = JSON.parse(stdout)
      const { extent, broken } = result.scan ?? result
      if (broken.length === 0) throw new Error(`${name} found no breach in ${layout}.`)
      return rowOf(`${name}, ${megabytes(bytes)} as ${layout}`, usage, extent)
    })
  })
}

function rowOf(work, { ms, cpuMs, resident }, { read, logs, unopened }) {
  const amounts = [read.broken, read.repeated, read.failures].map(megabytes).join(', ')
  return {
    work: `${work} (${count(logs + unopened)})`,
    measured: `${duration(ms)}, ${duration(cpuMs)} of CPU, ${megabytes(resident)} resident; read ${amounts}`,
    against: duration(TARGET_MS),
    ratio: ms / TARGET_MS,
    target: 'at most 1',
  }
}

function megabytes(bytes) {
  return `${count(Math.round(bytes / MB))} MB`
}

/** What was read is given for rules, requests and failures. */
export async function run({ quick = false } = {}) {
  const rows = []
  for (const layout of Object.keys(LAYOUTS)) rows.push(...(await measure(quick ? BYTES.quick : BYTES.full, layout)))
  return rows
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  for (const { work, measured } of await run({ quick: process.argv.includes('--quick') }))
    console.log(`${work}: ${measured}`)
