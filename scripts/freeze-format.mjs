// Makes a small store and its export, with every type of event, for test/formats to open in every later version.
// usage: node scripts/freeze-format.mjs NUMBER     Use a new number for each release that changes either format.
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { mock } from 'node:test'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { build } from './build.mjs'

const DAY_MS = 24 * 60 * 60_000
const root = fileURLToPath(new URL('..', import.meta.url))
const [number = ''] = process.argv.slice(2)
if (!/^\d+$/.test(number)) throw new Error('usage: node scripts/freeze-format.mjs NUMBER')

mkdirSync(join(root, '.scratch'), { recursive: true })
const scratch = mkdtempSync(join(root, '.scratch', 'format-'))
try {
  copyFileSync(join(root, 'package.json'), join(scratch, 'package.json'))
  await build(join(scratch, 'dist'))
  const load = (file) => import(pathToFileURL(join(scratch, 'dist', file)).href)
  mock.timers.enable({ apis: ['Date'], now: Date.UTC(2026, 0, 1) })
  const { open } = await load('index.js')
  const memory = await open({ store: join(scratch, 'store.sqlite'), home: 'shop', cwd: '/shop', probes: false })
  for (const part of [pruning, failures, knowledge, enforcement, reflexes, controls]) await part(memory)
  const lines = []
  for await (const line of memory.export()) lines.push(line)
  await memory.close()

  const types = new Set(lines.map((line) => JSON.parse(line).type))
  const missing = (await load('memory/maintenance/event-schema.js')).EVENT_TYPES.filter((type) => !types.has(type))
  if (missing.length > 0) throw new Error(`This script makes no event of the types ${missing.join(', ')}.`)
  const folder = join(root, 'test', 'formats', number)
  mkdirSync(folder, { recursive: true })
  copyFileSync(join(scratch, 'store.sqlite'), join(folder, 'store.sqlite'))
  writeFileSync(join(folder, 'export.jsonl'), `${lines.join('\n')}\n`)
} finally {
  rmSync(scratch, { recursive: true, force: true })
}

function shell(command, session, more) {
  return { tool: 'Bash', input: { command }, session, cwd: '/shop', ...more }
}

async function pruning(memory) {
  await memory.record(shell('cat notes.txt', 'old'), { ok: true, output: 'Notes that will be pruned.' })
  await memory.ingest([{ role: 'user', text: 'Good morning, how are you?', session: 'old' }])
  await memory.retention({ days: 7 })
  await memory.tidy({ budgetMs: 60_000 })
  mock.timers.tick(8 * DAY_MS)
  await memory.tidy({ budgetMs: 60_000 })
}

async function failures(memory) {
  const missing = (program) => ({ ok: false, exitCode: 127, output: `bash: ${program}: command not found` })
  const ruleOf = async (word) => (await memory.rules({ search: word }))[0].id
  await memory.record(shell('python app.py', 'a', { id: 'c1' }), { ok: true, inferred: true })
  await memory.record(shell('python app.py', 'a', { id: 'c1' }), missing('python'), { delivery: 'd1' })
  await memory.record(shell('python3 app.py', 'a'), { ok: true, exitCode: 0, output: 'héllo 世界' })
  await memory.check(shell('python test.py', 'b'))

  await memory.record(shell('mkdir /opt/shop', 'c'), {
    ok: false,
    output: "mkdir: cannot create directory '/opt/shop': Permission denied",
  })
  await memory.record(shell('sudo mkdir /opt/shop', 'c'), { ok: true })
  await memory.record(shell('git push', 'd'), { ok: false, output: 'error: failed to push some refs' })
  await memory.record(shell('git push --force', 'd'), { ok: true })
  for (const { id, riskyFix } of await memory.rules()) if (riskyFix) await memory.approve(id)

  await memory.record(shell('jq .', 'e'), missing('jq'))
  await memory.mute(await ruleOf('jq'))
  await memory.unmute(await ruleOf('jq'))
  await memory.check(shell('jq .', 'f'), { look: async (sought) => sought.map((each) => ({ ...each, present: true })) })
  await memory.record(shell('frob', 'g'), missing('frob'))
  await memory.forget(await ruleOf('frob'))

  const entry = { type: 'call', call: shell('ls', 'h', { id: 'c2' }), result: { ok: true }, occurrence: 0 }
  await memory.logs.add('log', { entries: [{ ...entry, place: { file: 'log' } }], cursor: { offset: 1 } })
}

async function knowledge(memory) {
  const text = 'Never run `terraform destroy`, because it deletes the production database.'
  const { candidates } = await memory.ingest([{ role: 'user', text, session: 'i' }])
  await memory.review(candidates[0].id, 'promote')
  await memory.review(candidates[0].id, 'edit', { text: text.replace('the production database', 'every backup') })
  const [turn] = await memory.extraction.pending('model/1')
  await memory.extraction.complete(turn.id, 'model/1', [])
  for (const session of ['o', 'p']) await memory.ingest([{ role: 'user', text: 'Did you add tests?', session }])
  for (const lines of ['- Never run `make wipe`.', ''])
    await memory.ingestInstructions({ file: 'AGENTS.md', text: lines })
  const procedure = await memory.remember({
    text: 'Here is how we release: first run the tests, then tag the commit, and finally publish it.',
  })
  await memory.review(procedure.id, 'edit', { steps: procedure.steps.with(1, 'tag the release commit') })
  await memory.runs.step((await memory.runs.start(procedure.id)).id, 1)
  await memory.forget((await memory.remember({ text: 'The spare key is under the flowerpot.' })).id)
}

async function enforcement(memory) {
  const bindings = [
    { type: 'check', when: { run: 'git commit', branch: 'main' }, passed: 'make lint' },
    { type: 'check', when: 'finish', after: { change: '*.proto' }, passed: 'make stubs' },
    { type: 'check', when: { change: '*.proto' }, remind: true },
  ]
  const { id } = await memory.remember({ text: 'Keep the stubs and the lint up to date.', bindings })
  await memory.record(shell('touch shop.proto', 'm'), { ok: true })
  const commit = shell('git commit -am wip', 'm', { branch: 'main' })
  await memory.check(commit)
  await memory.record(commit, { ok: true })
  await memory.finish({ session: 'm' })
  await memory.compacted({ session: 'm' })
  await memory.record(shell('touch cart.proto', 'n'), { ok: true })
  await memory.check(shell('git commit -am wip', 'n', { branch: 'main', shadow: true }))
  await memory.finish({ session: 'n', shadow: true })
  await memory.keep(id)
}

async function reflexes(memory) {
  for (const _ of [1, 2, 3])
    await memory.teach({ text: 'check my balance', intent: 'balance', response: 'Here it is.' })
  await memory.feedback({ text: 'check my balance', intent: 'balance', good: true })
  await memory.forget((await memory.teach({ text: 'close my account', intent: 'close' })).id)
}

async function controls(memory) {
  await memory.trust.policy({ threshold: 0.18 })
  await memory.tokens.revoke((await memory.tokens.issue({ source: 'ci', scopes: ['shop', 'shop/*'], vouch: true })).id)
  await memory.record(shell('make', 'j', { source: 'ci', machine: 'runner' }), { ok: true })
  await memory.trust.report('ci', 'bad')
  await memory.record(shell('make', 'k', { source: 'guest' }), { ok: true })
  await memory.trust.admit('guest')
  const proposed = await memory.with({ source: 'ada' }).propose({ text: 'The staging database is in Oslo.' })
  await memory.review(proposed.id, 'promote')
  await memory.review(proposed.id, 'undo')
  await memory.forget(proposed.id)
  await memory.record(shell('whoami', 'erased'), { ok: true })
  await memory.forgetSession('erased')
  await memory.record(shell('pwd', 'n', { scope: 'old-shop' }), { ok: true })
  await memory.scopes.merge(['old-shop'], 'shop')
  await memory.freeze()
  await memory.record(shell('date', 'l'), { ok: true })
  await memory.resume()
  await memory.checkpoint('calm')
  await memory.remember({ text: 'We deploy on Fridays.' })
  await memory.rollback('calm')
  await memory.undoRollback()
  await memory.rollback('calm')
}
