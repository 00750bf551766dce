// What the benchmarks share.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'

/**
 * One line of the table. A part of `npm run bench` is a module that exports
 * `async function run({ quick })`, which returns its rows. With `quick` it uses small sizes.
 *
 * @typedef {object} Row
 * @property {string} work What was measured.
 * @property {string} measured Its figure, with the unit.
 * @property {string} against What it is compared with in the same run, and that figure.
 * @property {number} [ratio] The figure that the target is about. None for a figure that stands alone.
 * @property {string} target Such as `at most 2`, `at least 100`, or empty.
 */

/** The built package. */
export const DIST = resolve(process.env.HARDWON_DIST ?? fileURLToPath(new URL('../dist', import.meta.url)))
export const BIN = join(DIST, 'cli/bin.cjs')

/** Imports a module of the built package. */
export function load(file = 'index.js') {
  return import(pathToFileURL(join(DIST, file)).href)
}

/** Runs `work` with a new folder, which is then removed. */
export async function inScratchFolder(work) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'hardwon-bench-')))
  try {
    return await work(folder)
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}

/** On Linux, `maxRSS` starts from the parent's, so the kernel's own figure is read. Both are in KiB. */
const REPORT_USAGE = `
  import { existsSync, readFileSync, writeSync } from 'node:fs'
  process.on('exit', () => {
    const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage()
    const status = existsSync('/proc/self/status') ? readFileSync('/proc/self/status', 'utf8') : ''
    const peak = /VmHWM:\\s*(\\d+)/.exec(status)?.[1] ?? maxRSS
    writeSync(3, JSON.stringify({ resident: 1024 * peak, cpuMs: (userCPUTime + systemCPUTime) / 1000 }))
  })`

/** Runs Node with only a scratch home, and returns its output, its times and its peak memory. */
export function timedProcess(args, { home, cwd = home }) {
  const started = performance.now()
  const { status, output } = spawnSync(
    process.execPath,
    ['--import', `data:text/javascript,${encodeURIComponent(REPORT_USAGE)}`, ...args],
    {
      cwd,
      maxBuffer: 2 ** 28,
      env: { PATH: process.env.PATH, HOME: home },
      stdio: ['ignore', 'pipe', 'inherit', 'pipe'],
    },
  )
  if (status !== 0) throw new Error(`A process exited with ${status}.`)
  return { ms: performance.now() - started, stdout: String(output[1]), ...JSON.parse(output[3]) }
}

/** Numbers from 0 up to 1, the same for the same seed (Mulberry32). */
export function seeded(seed) {
  let state = seed
  return () => {
    state = (state + 0x6d2b79f5) | 0
    let mixed = Math.imul(state ^ (state >>> 15), state | 1)
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61)
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32
  }
}

/** How long `work` takes, in milliseconds. */
export async function timed(work) {
  const started = performance.now()
  await work()
  return performance.now() - started
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1]
}

/** Milliseconds in the unit that suits them. */
export function duration(ms) {
  if (ms < 1) return `${Number((1000 * ms).toPrecision(3))} µs`
  return ms < 1000 ? `${Number(ms.toPrecision(3))} ms` : `${Number((ms / 1000).toPrecision(3))} s`
}

export function count(number) {
  return number.toLocaleString('en-US')
}
