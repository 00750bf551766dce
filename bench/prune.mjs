// What pruning saves on real calls, and whether it changes anything. Two stores take the same calls, and one is pruned
// of everything and rebuilt halfway through and at the end. Every piece of advice, rule and count is compared.
// usage: node bench/prune.mjs [--late] CALLS.jsonl.gz...     --late takes the sessions out of order
import { createHash } from 'node:crypto'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { isDeepStrictEqual, parseArgs } from 'node:util'
import { gunzipSync } from 'node:zlib'
import { load } from './support.mjs'

const { open } = await load()
const { values, positionals } = parseArgs({ options: { late: { type: 'boolean' } }, allowPositionals: true })
const rows = positionals.flatMap((file) => gunzipSync(readFileSync(file)).toString().trim().split('\n').map(JSON.parse))
if (values.late) {
  for (const row of rows) row.order = createHash('sha256').update(row.session).digest('hex')
  rows.sort((a, b) => a.order.localeCompare(b.order))
}

const folder = mkdtempSync(join(tmpdir(), 'hardwon-prune-'))
const [kept, pruned] = await Promise.all(
  ['kept', 'pruned'].map((name) => open({ store: join(folder, name), probes: false })),
)
// A session that is pruned while it runs would be taken for idle.
const halfway = rows.findIndex((row, at) => at >= rows.length / 2 && row.session !== rows[at - 1].session)
const holds = { kept: { right: 0, wrong: 0 }, pruned: { right: 0, wrong: 0 } }
let otherAdvice = 0
for (const [index, { ts, ok, output, exitCode, ...made }] of rows.entries()) {
  if (index === halfway) await prune()
  const call = { ...made, at: ts, id: `call ${index}` }
  const said = []
  for (const [name, memory] of Object.entries({ kept, pruned })) {
    const advice = await memory.preview(call)
    if (advice.action === 'hold') holds[name][ok ? 'wrong' : 'right']++
    said.push([advice.action, advice.message, (await memory.record(call, { ok, output, exitCode })).advice.fix])
  }
  if (!isDeepStrictEqual(...said)) otherAdvice++
}
const cpuMs = await prune()
const [before, after] = await Promise.all([kept, pruned].map(stateOf))
console.log({
  calls: rows.length,
  holds,
  otherAdvice,
  rules: before.rules.size,
  otherRules: [...before.rules].filter(([id, rule]) => !isDeepStrictEqual(rule, after.rules.get(id))).length,
  sameCounts: isDeepStrictEqual(before.counts, after.counts),
  bytesPerEvent: { before: before.bytesPerEvent, after: after.bytesPerEvent },
  cpuMsOfLastPrune: cpuMs,
})
await Promise.all([kept.close(), pruned.close()])
rmSync(folder, { recursive: true })

async function prune() {
  const start = process.cpuUsage()
  await pruned.prune({ days: 0 })
  const { user, system } = process.cpuUsage(start)
  await pruned.rebuild()
  return Math.round((user + system) / 1000)
}

async function stateOf(memory) {
  const { store, events, ...counts } = await memory.status()
  const rules = new Map()
  for (const { id } of await memory.rules({ all: true, limit: rows.length })) {
    const { evidence, fixes, ...rule } = await memory.why(id)
    // An event that expires sessions shifts the ids of those after it.
    rules.set(id, [
      rule,
      evidence.map(({ at, what, text }) => [at, what, text]),
      fixes.map(({ evidence: _id, ...fix }) => fix),
    ])
  }
  return { rules, counts: [counts, await memory.activity()], bytesPerEvent: Math.round(store.bytes / events) }
}
