import { describe, expect, it } from 'vitest'
import { agent, edit, NO_PYTHON, read, sql } from '../../../../test/support/agent.js'
import { startServer } from '../../../../test/support/http.js'
import { exported } from '../../../../test/support/maintenance.js'
import { openMemory } from '../../../../test/support/memory.js'
import { clientHome, frontOf, openRemote } from '../../../../test/support/remote.js'
import type { Call, Memory, Result } from '../../../index.js'

type Request = Pick<Call, 'tool' | 'input'>

const TEXT = 'plum-orchard-ledger'
const FILE = `first = 1\nlabel = "${TEXT}"\n`
const PATCH = `*** Begin Patch\n*** Update File: a.py\n@@\n-old\n+${TEXT}\n*** Add File: b.py\n+${TEXT}\n*** End Patch`
const bash = (command: string): Request => ({ tool: 'Bash', input: { command } })
const printed = (output: string, more: Partial<Result> = {}): Result => ({ ok: true, output, ...more })
const failed = (output: string, exitCode?: number): Result => ({ ok: false, output, exitCode })

const WRITES: Request[] = [
  { tool: 'Write', input: { file_path: '/w/a', content: FILE.repeat(500) } },
  { tool: 'MultiEdit', input: { file_path: '/w/a', edits: [{ old_string: TEXT, new_string: FILE }] } },
  { tool: 'NotebookEdit', input: { notebook_path: '/w/a.ipynb', new_source: TEXT } },
  { tool: 'edit', input: { filePath: '/w/a', oldString: TEXT, newString: TEXT } },
  { tool: 'edit_file', input: { target_file: 'a', code_edit: TEXT } },
  { tool: 'str_replace_editor', input: { command: 'create', path: '/w/a', file_text: TEXT } },
  { tool: 'mcp__fs__edit_file', input: { path: '/w/a', edits: [{ oldText: TEXT, newText: TEXT }] } },
  { tool: 'mcp__git__push_files', input: { repo: 'r', files: [{ path: 'a', content: TEXT }] } },
  { tool: 'apply_patch', input: PATCH },
  { tool: 'apply_patch', input: { patchText: PATCH } },
  { tool: 'apply_patch', input: { operation: { type: 'create_file', path: 'a', diff: `+${TEXT}` } } },
  { tool: 'write_file', input: ['a', TEXT] },
  { tool: 'write_file', input: { path: 'a.json', content: { label: TEXT } } },
  { tool: 'write_file', input: `{"path": "a", "content": "${TEXT}` },
  { tool: 'apply_diff', input: { diff: `--- a\n+++ b\n+${TEXT}` } },
  { tool: 'exec', input: `await tools.apply_patch(${JSON.stringify(PATCH)})` },
  { tool: 'shell', input: { command: ['apply_patch', PATCH] } },
  { tool: 'shell', input: { command: ['bash', '-lc', `cat > a <<EOF\n${FILE}EOF`] } },
  ...[
    `apply_patch <<'EOF'\n${PATCH}\nEOF`,
    `cat <<-A | sudo tee a\n\t${FILE.repeat(300)}\tA\ncat >> b <<'B'\n${FILE.repeat(300)}B\nls`,
    `cat > a.sh <<'EOF'\n${'x=$(date)\n'.repeat(40)}${FILE}EOF`,
    `cat > a <<EOF\n${FILE}EOF\nif then`,
    `cat > a <<EOF\n${FILE.repeat(2000)}EOF\necho ${TEXT} > b`,
    `git apply <<EOF\n+${TEXT}\nEOF`,
    `cd x && echo -n ${TEXT} two words >> a`,
    `if true; then { echo "${TEXT}"; printf '%s' ${TEXT}; } > a; fi`,
    `echo ${TEXT} | base64 -d > a`,
    `echo 'it's ${TEXT}' > a`,
    `tee a <<< "${TEXT}"`,
    `sudo sh -c "echo ${TEXT} > a"`,
    `ssh host <<'A'\ncat > a <<B\n${FILE}B\nA`,
    `python3 - <<'EOF'\nimport yaml\nopen('a', 'w').write('${TEXT}')\nEOF`,
    `node -e "require('fs').writeFileSync('a', '${TEXT}')"`,
    `python3 -c "from pathlib import Path; Path('a').open('w').write('${TEXT}')"`,
    `[IO.File]::WriteAllText('a', '${TEXT}')`,
    `New-Item a -Value '${TEXT}'`,
    `Set-Content -Path a -Value '${TEXT}'`,
    `"${TEXT}" | Out-File a`,
  ].map(bash),
]
const OUTCOMES: [Request, Result][] = [
  ...WRITES.map((request): [Request, Result] => [request, printed(`Now it reads:\n${FILE}`)]),
  [bash('cat notes.txt'), printed(`error: ${TEXT} not found`)],
  [bash('cat app.log | tail'), printed(`FAIL ${TEXT}\nbash: ${TEXT}: command not found`)],
  [bash('cat a b'), failed(`${FILE}cat: b: No such file or directory`, 1)],
  [bash('cat a && ./run'), failed(`an error in ${TEXT}\n${FILE}`, 3)],
  [bash('terraform output && python a.py'), failed(`${FILE}${NO_PYTHON}`, 127)],
  [bash('docker exec db cat /etc/a; ls b'), failed(`${FILE}ls: cannot access 'b': No such file or directory`, 2)],
  [bash('Get-Content a b'), failed(`${FILE}Cannot find path 'b' because it does not exist.`, 1)],
  [bash('diff a b'), failed(`< ${TEXT}`, 1)],
  [bash('printenv'), printed(FILE, { declined: true })],
  [bash('env; python a.py | tail'), printed(`${FILE}${NO_PYTHON}\n${FILE}`)],
  [bash(`echo 'x = "${TEXT}" +' > a.py; node a.py`), failed(`x = "${TEXT}" +\nSyntaxError: at "${TEXT}"`, 1)],
  [read('/w/a'), printed(FILE, { inferred: true })],
  [read('/w/d'), { ...failed(`Error: on this page\n${FILE}`), inferred: true }],
  [sql('select * from people'), printed(`1 | ${TEXT}`)],
  [edit('/w/a', FILE), failed(`String to replace not found in file.\nString: ${FILE}`)],
  [edit('/w/b', TEXT), failed(`No replacement was performed, old_str \`${TEXT}\` did not appear verbatim in /w/b.`)],
  [edit('/w/c'), failed(`The edit would break the file:\n${FILE}`)],
  [{ tool: 'apply_patch', input: PATCH }, failed(`Failed to find expected lines in a.py:\n${TEXT}`)],
]

const stored = async (memory: Memory) => (await exported(memory)).join('\n')
const entries = OUTCOMES.map(([request, result], at) => ({
  type: 'call' as const,
  call: { ...request, session: 's', id: `c${at}`, cwd: '/w', at: '2026-01-01T00:00:00.000Z' },
  result,
  occurrence: 0,
  place: { file: 'log' },
}))

async function recordAll(memory: Memory) {
  for (const { call, result } of entries) {
    await memory.check(call)
    await memory.record(call, result)
  }
}

describe('file contents and the outputs of successes', () => {
  it('are not stored, and a log of the same calls adds nothing', async () => {
    const memory = await openMemory()
    await recordAll(memory)
    const before = await exported(memory)
    expect(before.filter((line) => line.includes('orchard'))).toEqual([])
    expect(await memory.logs.add('log', { entries })).toMatchObject({ newCalls: 0, problems: [] })
    expect(await exported(memory)).toEqual(before)
  })

  it('are not stored from a log', async () => {
    const memory = await openMemory()
    expect(await memory.logs.add('log', { entries })).toMatchObject({ newCalls: entries.length })
    expect(await stored(memory)).not.toContain('orchard')
  })

  it('are not sent, and the server stores what a local memory does', async () => {
    const { owner } = await startServer()
    const front = await frontOf(owner.url)
    clientHome()
    const [remote, local] = [await openRemote({ url: front.url, token: owner.token }), await openMemory()]
    const refusal = { role: 'user' as const, text: 'No.', session: 's', refused: edit('/w/a', TEXT) }
    const callsOf = async (memory: Memory) => {
      await recordAll(memory)
      await memory.with({ scope: 'test' }).logs.add('log', { entries })
      await memory.ingest([refusal])
      const events = (await exported(memory)).map((line) => JSON.parse(line)).filter(({ type }) => type === 'call')
      return events.map(({ body: { call, result } }) => ({ call, result }))
    }
    expect(await callsOf(remote)).toEqual(await callsOf(local))
    expect(front.heard.join()).toContain('a.ipynb')
    expect(front.heard.join()).not.toContain('orchard')
  })

  it('are not kept with a hold', async () => {
    const memory = await openMemory()
    await agent(memory).fails('python a.py', NO_PYTHON)
    expect(await agent(memory).check(`echo ${TEXT} > a.py && python a.py`)).toMatchObject({ action: 'hold' })
    expect(await stored(memory)).not.toContain(TEXT)
  })

  it('leave different edits different, and commands that write nothing as they were', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    const long = (middle: string) => edit('/w/a', `${'x '.repeat(500)}${middle}${' y'.repeat(500)}`)
    for (const middle of ['1', '2', '2']) await memory.record(session.call(long(middle), { id: 'c' }), { ok: true })
    expect(await memory.status()).toMatchObject({ calls: 2 })
    const plain = [
      'echo hello >&2; echo there 2> log | wc',
      `git commit -m "$(cat <<'EOF'\nMend the parser\nEOF\n)"`,
      'psql <<EOF\nselect 1\nEOF',
      'grep -r "*** Begin Patch" src',
    ]
    for (const command of plain) await session.works(command)
    for (const command of plain) expect(await stored(memory)).toContain(JSON.stringify(command))
  })

  it('leave a rule standing when a pipe hides a failure or leaves it in doubt', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    await session.fails('python a.py', NO_PYTHON)
    expect((await session.works('python a.py | tail', `${FILE}${NO_PYTHON}`)).verdict.class).toBe('missing')
    await session.works('python a.py | tail', 'Something failed.')
    await memory.rebuild()
    expect(await agent(memory).isHeld('python b.py')).toBe(true)
    await session.works('python a.py | tail', 'Done.')
    expect(await agent(memory).isHeld('python b.py')).toBe(false)
  })
})
