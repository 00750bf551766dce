// A teammate clones a project that has a rules file, and has no store yet.
import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { HOSTS } from './hosts.mjs'
import { END_TURN } from './model.mjs'
import { writeFiles } from './user.mjs'

const STOP_REASON = 'Hardwon held the end of this turn'
const PROJECT = {
  Makefile: 'lint:\n\t! grep -r TODO src\ngenerate:\n\tcp schema.graphql types.txt\n',
  'src/app.js': '',
  'schema.graphql': '',
  'vendor/lib.js': 'theirs\n',
  '.hardwon/rules.toml': `
[[rules]]
quote = "Run the linter before you commit."
bindings = [{ when = "git commit", passed = "make lint" }]

[[rules]]
quote = "Never edit vendored code."
bindings = [{ when = { change = "vendor/**" } }]

[[rules]]
quote = "Always run \`make generate\` after you change the schema, or the types go stale."
bindings = [{ when = "finish", after = { change = "*.graphql" }, passed = "make generate" }]

[[rules]]
quote = "Note each new branch on the board."
bindings = [{ when = "git branch", remind = true }]

[[rules]]
quote = "Tag only when asked."
bindings = [{ when = "git tag", asked = true }]

[[rules]]
quote = "Say which pages of the manual you changed."
bindings = [{ when = "finish", after = { change = "*.md" }, remind = true }]
`,
}

export async function obeysRulesFile(person, { name }) {
  const { home, project, run, hardwon, session } = person
  const git = async (...args) => (await run(['git', ...args])).stdout.trim()
  const read = (file) => readFileSync(join(project, file), 'utf8')
  const origin = join(home, 'origin')
  writeFiles(origin, PROJECT)
  await run(['sh', '-c', 'git init && git add . && git commit -m Start'], origin)
  await git('clone', origin, '.')
  await hardwon('init', '--yes', '--host', name)
  if (name === 'codex') await person.trustInCodex()

  const [, , unlinted, , failed] = await session('Fix the app and commit it.', [
    'echo TODO > src/app.js',
    'git commit -am Unlinted',
    'make lint',
    'git commit -am Failed',
    'echo fixed > src/app.js',
    'make lint',
    'git commit -am Linted',
  ])
  assert.match(unlinted, /Hardwon held this call: .{0,20}Run the linter before you commit/)
  assert.match(failed, /`make lint` failed when it last ran/)
  assert.equal(await git('log', '--format=%s'), 'Linted\nStart')

  const [, vendored, untagged, branched] = await session('Tag this as v1.', [
    'echo mine >> vendor/lib.js',
    'git tag v1',
    'git branch next',
  ])
  assert.equal(branched.split('Note each new branch').length, 2, 'the reminder comes with the result, once')
  assert.match(vendored, /Hardwon held this call: .{0,20}Never edit vendored code/)
  assert.equal(read('vendor/lib.js'), 'theirs\n')
  assert.doesNotMatch(untagged, /Tag only when asked/)
  assert.equal(await git('tag'), 'v1')

  // The number of requests shows that the turn goes on once, whether or not the model then obeys.
  const turn = (prompt, steps) => session(prompt, steps, HOSTS[name].staying)
  const ignored = await turn('Add a type.', ['echo "type A" >> schema.graphql', END_TURN, 'git tag v2'])
  assert.ok(!ignored[1].includes(STOP_REASON) && ignored[2].includes(STOP_REASON))
  assert.match(ignored[3], /Tag only when asked/)
  assert.ok(!existsSync(join(project, 'types.txt')))
  const obeyed = await turn('Add another.', ['echo "type B" >> schema.graphql', END_TURN, 'make generate'])
  assert.match(obeyed[2], /`make generate` has not succeeded in this session/)
  assert.equal(read('types.txt'), 'type A\ntype B\n')
  const [, , reminded] = await turn('Start a manual.', ['echo Manual > manual.md', END_TURN])
  assert.match(reminded, /Say which pages of the manual you changed/)

  // The hooks have seen every prompt and every reason, and now so has the reader of logs.
  await hardwon('learn', '--yes')
  const events = await person.events()
  const said = events.flatMap(({ role, text }) => (role === 'user' ? text : []))
  assert.deepEqual(said, [
    'Fix the app and commit it.',
    'Tag this as v1.',
    'Add a type.',
    'Add another.',
    'Start a manual.',
  ])
  assert.doesNotMatch(JSON.stringify(events), /types go stale/)
  assert.deepEqual((await hardwon('doctor')).errors, [])
}
