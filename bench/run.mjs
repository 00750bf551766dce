// npm run bench -- [--quick] [PART...]
// Prints one table of ratios beside their targets. HARDWON_DIST names a build to measure in place of a new one.
import { execFileSync, fork } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, statSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { DIST, duration, timed } from './support.mjs'

const PARTS = ['calls', 'recall', 'hook', 'session', 'rules', 'startup', 'learn', 'scan', 'server', 'page']
/** These run only when they are named. */
const EXTRAS = ['growth-calls', 'growth-text', 'proxy', 'locks']
const NEED_PEERS = ['calls', 'recall']

const here = (file) => fileURLToPath(new URL(file, import.meta.url))
const { quick, names } = readArguments()

if (process.send) {
  const { run } = await import(`./${names[0]}.mjs`)
  process.send(await run({ quick }), () => process.exit())
} else {
  if (!process.env.HARDWON_DIST) await step('build', async () => (await import('../scripts/build.mjs')).build(DIST))
  if (names.some((name) => NEED_PEERS.includes(name))) installPeers()
  await step('fill the stores', fillStores)
  const rows = []
  for (const name of names) {
    // Each has a process of its own, so that none inherits another's heap or compiled code.
    await step(name, () => runChild('run.mjs', [name, ...(quick ? ['--quick'] : [])], (found) => rows.push(...found)))
  }
  console.log(tableOf(rows))
  if (quick) console.log('\nThe targets are set for the full sizes, so a quick run may miss them.')
}

function readArguments() {
  const known = [...PARTS, ...EXTRAS]
  const { values, positionals } = parseArgs({ strict: false })
  if (Object.keys(values).some((flag) => flag !== 'quick') || positionals.some((name) => !known.includes(name))) {
    console.error(`usage: npm run bench -- [--quick] [${known.join(' | ')}]...`)
    process.exit(2)
  }
  return { quick: Boolean(values.quick), names: positionals.length > 0 ? positionals : PARTS }
}

/** A step that fails fails the run, but the others still give their rows. */
async function step(name, work) {
  try {
    console.error(`${name}: ${duration(await timed(work))}`)
  } catch (error) {
    console.error(`${name} failed: ${error.message}`)
    process.exitCode = 1
  }
}

/** mem0's own peers are drivers for other databases. The one that it needs here, better-sqlite3, is the package's. */
function installPeers() {
  const installed = here('node_modules/.package-lock.json')
  if (existsSync(installed) && statSync(installed).mtimeMs >= statSync(here('package-lock.json')).mtimeMs) return
  const args = ['ci', '--legacy-peer-deps', '--ignore-scripts', '--no-audit', '--no-fund']
  execFileSync('npm', args, { cwd: here('.'), stdio: ['ignore', 2, 2], shell: process.platform === 'win32' })
}

/** All at once, before anything is timed. A part may export `fixtures({ quick })` to name those that it needs. */
async function fillStores() {
  const parts = await Promise.all(names.map((name) => import(`./${name}.mjs`)))
  const wanted = new Set(parts.flatMap(({ fixtures }) => fixtures?.({ quick }) ?? []))
  await Promise.all([...wanted].map((fixture) => runChild('fixtures.mjs', [fixture])))
}

async function runChild(file, args, onMessage) {
  const child = fork(here(file), args, { stdio: ['ignore', 2, 2, 'ipc'] })
  if (onMessage) child.on('message', onMessage)
  const [code, signal] = await once(child, 'close')
  if (code !== 0) throw new Error(`${args[0]} ended with ${code ?? signal}`)
}

function tableOf(rows) {
  const cells = rows.map(({ work, measured, against, ratio, target }) => {
    return [work, measured, against, ratio?.toPrecision(ratio < 1000 ? 3 : 5) ?? '', target, verdictOf(ratio, target)]
  })
  const lines = [['work', 'measured', 'against', 'ratio', 'target', 'met'], ...cells]
  const widths = lines[0].map((_, column) => Math.max(...lines.map((line) => line[column].length)))
  lines.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  )
  return lines.map((line) => `| ${line.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`).join('\n')
}

function verdictOf(ratio, target) {
  const [, side, bound] = /^at (most|least) ([\d.]+)$/.exec(target) ?? []
  if (!side || ratio === undefined) return ''
  return (side === 'most' ? ratio <= Number(bound) : ratio >= Number(bound)) ? 'yes' : 'NO'
}
