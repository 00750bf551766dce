import { describe, expect, it } from 'vitest'
import { agent, edit, heldAmong, write } from '../../../test/support/agent.js'
import { exported } from '../../../test/support/maintenance.js'
import { openMemory } from '../../../test/support/memory.js'

const APP = { cwd: '/app' }

/** An error of Windows PowerShell, in German. */
function powerShellError(command: string, underline: string, category: string, id: string): string {
  return [
    'Fehler : Der Befehl konnte nicht ausgeführt werden.',
    'In Zeile:1 Zeichen:1',
    `+ ${command}`,
    `+ ${underline}`,
    `    + CategoryInfo          : ${category}`,
    `    + FullyQualifiedErrorId : ${id}`,
  ].join('\r\n')
}

const NO_GREP = powerShellError(
  'grep a b',
  '~~~~',
  'ObjectNotFound: (grep:String) [], CommandNotFoundException',
  'CommandNotFoundException',
)
const NO_FLAG = powerShellError(
  'rm -rf old',
  '   ~~~',
  'InvalidArgument: (:) [Remove-Item], ParameterBindingException',
  'NamedParameterNotFound,Microsoft',
)
const NO_PATH = powerShellError(
  'cat a.md',
  '~~~~~~~~',
  'ObjectNotFound: (C:\\app\\a.md:String) [Get-Content], ItemNotFoundException',
  'PathNotFound,Microsoft',
)

describe('a rule is about the word that is wrong, and spares the call that is right', () => {
  it.each([
    // Git
    ['npm test -w ap', 'npm error No workspaces found:\nnpm error   --workspace=ap', 'missing', 'ap', 'npm init -w ap'],
    ['git merge trunk', 'merge: trunk - not something we can merge', 'missing', 'trunk', 'git merge main'],
    [
      'git diff trunk..main -- a | head',
      "fatal: bad revision 'trunk..main'",
      'missing',
      'trunk..main',
      'git diff main',
    ],
    ['git show v1:a.md', "fatal: path 'a.md' does not exist in 'v1'", 'missing', 'v1:a.md', 'git show v2:a.md'],
    [
      'git push main',
      "fatal: 'main' does not appear to be a git repository",
      'missing',
      'main',
      'git push origin main',
    ],
    ['git fetch origin next', "fatal: couldn't find remote ref next", 'missing', 'next', 'git fetch fork next'],
    [
      'git checkout -b a next',
      "fatal: 'next' is not a commit and a branch 'a'",
      'missing',
      'next',
      'git checkout -b next',
    ],
    ['git -c a=b lgo', "git: 'lgo' is not a git command.", 'usage', 'lgo', 'git -c a=b log'],
    // Groups of subcommands
    ['go work snyc', "go work: unknown command\nRun 'go help work' for usage.", 'usage', 'snyc', 'go work sync'],
    ['docker volume lst', 'docker: unknown command: docker volume lst', 'usage', 'lst', 'docker volume ls'],
    ['docker compose -f a.yml op', 'unknown docker command: "compose op"', 'usage', 'op', 'docker compose -f a.yml up'],
    // Packages
    ['pnpm lint', 'Command "lint" not found', 'missing', 'lint', 'pnpm --recursive lint'],
    ['pnpm -w run lint', 'Missing script: lint', 'missing', 'lint', 'pnpm run lint'],
    ['npm run lint --workspaces', 'Missing script: "lint"', 'missing', 'lint', 'npm run lint'],
    ['yarn lint', `Couldn't find a script named "lint".`, 'missing', 'lint', 'yarn workspaces foreach -A run lint'],
    ['yarn workspace api lint', 'error Command "lint" not found.', 'missing', 'lint', 'yarn workspace web lint'],
    ['make lint', "No rule to make target 'lint'.  Stop.", 'missing', 'lint', 'make -f dev.mk lint'],
    ['cargo test -p a --test io', 'error: no test target named `io`', 'missing', 'io', 'cargo test -p b --test io'],
    [
      'cargo build -F a,simd',
      "the package 'x' does not contain this feature: simd",
      'usage',
      'a,simd',
      'cargo build -F a',
    ],
    ['uv sync --extra dev', 'error: Extra `dev` is not defined in the table', 'missing', 'dev', 'uv sync --group dev'],
    ['pytest t.py::one t.py::two', 'ERROR: not found: /app/t.py::two', 'missing', 't.py::two', 'pytest t.py::one'],
    // Shells
    ['python3 a.py', 'Python was not found; run without arguments to install', 'missing', 'python3', 'python a.py'],
    ['mapfile a', 'zsh:1: command not found: mapfile', 'missing', 'mapfile', `bash -c 'mapfile a'`],
    [
      'source a.fish',
      "source: Error encountered while sourcing file 'a.fish':\nsource: No such file",
      'missing',
      'a.fish',
      'source b.fish',
    ],
    ['grep a b', NO_GREP, 'missing', 'grep', 'rg a b'],
    ['rm -rf old', NO_FLAG, 'usage', '-rf', 'rm -r old'],
    ['cat a.md', NO_PATH, 'missing', 'a.md', 'cat b.md'],
  ])('%j', async (command, output, verdict, culprit, right) => {
    const memory = await openMemory()
    const session = agent(memory, APP)
    const recorded = await (command.includes('|') ? session.works(command, output) : session.fails(command, output))
    expect(recorded.verdict.class).toBe(verdict)
    expect((await memory.rules()).map((rule) => rule.culprit.name)).toEqual([culprit])
    expect(await heldAmong(memory, [command, right], APP)).toEqual([command])
  })
})

it.each([
  ['cargo run --bin seed', 'error: no bin target named `seed`', write('/app/src/bin/seed.rs')],
  ['cargo build --features simd', "the package 'x' does not contain this feature: simd", edit('/app/Cargo.toml')],
  ['pytest t.py::one', 'ERROR: not found: /app/t.py::one', edit('/app/t.py')],
  ['pytest t.py::one', 'ERROR: file or directory not found: t.py::one', write('/app/t.py')],
  ['ruff check --config=a.toml', 'error: a.toml: No such file or directory', write('/app/a.toml')],
  ['kubectl config use-context qa', 'error: no context exists with the name: "qa"', 'kind create cluster'],
])('the rule from %j and %j ends when the name may have been defined', async (command, output, change) => {
  const session = agent(await openMemory(), APP)
  await session.fails(command, output)
  expect(await session.isHeld(command)).toBe(true)
  await session.works(change)
  expect(await session.isHeld(command)).toBe(false)
})

it.each([
  ['git branch next && git push origin next', 'error: src refspec next does not match any', 'missing', ['call']],
  ['python -V && python3 a.py', 'Python was not found; run without arguments to install', 'missing', ['call']],
  ['npm test', 'Error: workspace "acme" not found', 'work', []],
])('blames no part of %j, where the error could mean another', async (command, output, verdict, kinds) => {
  const memory = await openMemory()
  expect((await agent(memory, APP).fails(command, output)).verdict.class).toBe(verdict)
  expect((await memory.rules()).map(({ culprit }) => culprit.kind)).toEqual(kinds)
})

it('keeps no more of an output than an error of several lines', async () => {
  const memory = await openMemory()
  await agent(memory, APP).fails('cat notes; rm -rf old', `a private line\r\n${NO_FLAG}`)
  expect((await memory.rules()).map(({ culprit }) => culprit.name)).toEqual(['-rf'])
  expect((await exported(memory)).join()).not.toContain('private')
})
