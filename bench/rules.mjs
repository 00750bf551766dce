// A hook with 200 written rules as a multiple of one with none, by wall clock.
// A machine's speed drifts by more than the target allows, so each hook is compared with the one that ran beside it.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { checkoutIn, event, HOOK, requireNoErrors, starter, WARM_UPS } from './hook.mjs'
import { duration, inScratchFolder, load, median } from './support.mjs'
import { RULES } from './written-rules.mjs'

const MOMENTS = {
  before: { hook_event_name: 'PreToolUse' },
  after: { hook_event_name: 'PostToolUse', tool_response: { stdout: 'done' } },
}

const SOURCE = 'packages/api/src/orders.ts'
const codeOf = (n) => `export function total${n}(order: Order): number {\n  return sum(order.lines) // in cents\n}`

/** Calls that keep every rule, as most do, in a session that has edited code and run its lint. */
const CALLS = {
  'a Read': (cwd) => ['Read', { file_path: join(cwd, SOURCE) }],
  'an Edit': (cwd, n) => ['Edit', { file_path: join(cwd, SOURCE), old_string: 'export {}', new_string: codeOf(n) }],
  'a Bash call': () => ['Bash', { command: 'make lint-api 2>&1 && git status --short' }],
  'a commit': (_cwd, n) => ['Bash', { command: `git add packages/api/src && git commit -m "Total the order ${n}"` }],
}

export function run({ quick }) {
  return inScratchFolder(async (folder) => {
    const users = []
    for (const place of ['nowhere', 'file', 'store']) users.push(await userWithRules(join(folder, place), place))
    const times = {}
    for (let n = 0; n < WARM_UPS + (quick ? 3 : 60); n++) {
      // Each user goes first as often as the others.
      const inTurn = users.map((_, index) => users[(index + n) % users.length])
      for (const [name, callIn] of Object.entries(CALLS)) {
        for (const [moment, fields] of Object.entries(MOMENTS)) {
          times[`${moment} ${name}`] ??= { nowhere: [], file: [], store: [] }
          for (const { place, cwd, start } of inTurn) {
            const [tool_name, tool_input] = callIn(cwd, n)
            const { ms, stdout } = start(HOOK, { tool_name, tool_input, tool_use_id: `t${n} ${name}`, ...fields })
            if (stdout.trim() !== '{}') throw new Error(`${name} was answered with ${stdout}`)
            if (n >= WARM_UPS) times[`${moment} ${name}`][place].push(ms)
          }
        }
      }
    }
    for (const { place, home, start } of users) {
      const isHeld = start(HOOK, event('PreToolUse', 'git stash', 0)).stdout.includes('deny')
      if (isHeld === (place === 'nowhere')) throw new Error(`The rules in the ${place} were not in force.`)
      requireNoErrors(home)
    }
    return Object.entries(times).flatMap(([name, { nowhere, ...places }]) =>
      Object.entries(places).map(([place, withRules]) => ({
        work: `hook, ${RULES.length} rules in the ${place}: ${name}`,
        measured: duration(median(withRules)),
        against: `no rules, ${duration(median(nowhere))}`,
        ratio: median(withRules.map((ms, round) => ms / nowhere[round])),
        target: 'at most 1.1',
      })),
    )
  })
}

/** A user whose rules are in the rules `file`, in the `store` or `nowhere`. */
async function userWithRules(home, place) {
  const store = join(home, 'memory.db')
  const { cwd, env } = checkoutIn(home, store)
  writeFileSync(join(cwd, 'AGENTS.md'), RULES.map(({ quote }) => `- ${quote}\n`).join(''))
  const memory = await (await load()).open({ store, cwd })
  if (place === 'store') for (const { quote, bindings } of RULES) await memory.remember({ text: quote, bindings })
  await memory.close()
  if (place === 'file') {
    const { withEntries } = await load('learners/enforcement/file/update.js')
    mkdirSync(join(cwd, '.hardwon'))
    writeFileSync(join(cwd, '.hardwon/rules.toml'), await withEntries('', RULES, 'rules.toml'))
  }
  return { place, home, cwd, env, start: starter(home, store) }
}
