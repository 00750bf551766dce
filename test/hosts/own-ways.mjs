// What each host does in a way of its own: subagents, background commands, other hooks' words, and the order of hooks.
import assert from 'node:assert/strict'
import { END_TURN } from './model.mjs'
import { writeFiles } from './user.mjs'

const PROMPT = 'Tidy up.'
const NOT_THE_USERS = 'Never use npm here.'
const tool = (name, input, namespace) => ({ name, input, namespace })
/** Another program's hook, which makes the first turn go on. */
const BLOCKS_ONCE = `[ -f ~/blocked ] && echo '{}' || { : >~/blocked; echo '{"decision":"block","reason":"${NOT_THE_USERS}"}'; }`
const RULES = `[[rules]]
quote = "Run the linter before you commit."
bindings = [{ when = "git commit", passed = "make lint" }]
`

/** For each host: what the model does, and the verdicts that must come of it. */
const PLAYS = {
  // The calls of one reply follow each other at once, while the last is still being recorded.
  'claude-code': ({ project }) => ({
    files: { '.hardwon/rules.toml': RULES, Makefile: 'lint:\n\ttrue\n' },
    steps: [
      ['echo 1 > a.js', 'make lint', 'git commit --allow-empty -m Linted'],
      ['echo 2 > a.js', 'git commit --allow-empty -m Unlinted'],
      tool('Read', { file_path: `${project}/a.js` }),
      tool('Edit', { file_path: `${project}/Makefile`, old_string: 'absent', new_string: 'x' }),
    ],
    verdicts: { ok: 5, declined: 1, missing: 1 },
    commits: 'Linted',
  }),
  codex: () => ({
    steps: [
      [
        tool('spawn_agent', { message: NOT_THE_USERS, task_name: 'helper', fork_turns: 'none' }, 'collaboration'),
        tool('wait_agent', { timeout_ms: 20_000 }, 'collaboration'),
      ],
      [tool('view_image', { path: 'absent.png' })],
      END_TURN,
    ],
    verdicts: { ok: 2, missing: 1 },
  }),
  gemini: () => ({
    files: {
      '.gemini/settings.json': JSON.stringify({
        hooks: { AfterAgent: [{ hooks: [{ type: 'command', command: BLOCKS_ONCE }] }] },
      }),
    },
    steps: [tool('run_shell_command', { command: 'frob', is_background: true }), END_TURN],
    verdicts: { declined: 1 },
  }),
  // It runs the project's hooks for Claude Code as well as its own.
  copilot: ({ project }) => ({
    also: ['--project', '--host', 'claude-code'],
    files: {
      '.github/hooks/other.json': JSON.stringify({
        version: 1,
        hooks: { agentStop: [{ type: 'command', command: `grep -q agentId && echo '{}' || { ${BLOCKS_ONCE}; }` }] },
      }),
    },
    steps: [
      tool('bash', { command: 'sleep 1; frob', description: 'Run it', mode: 'async', shellId: 'one' }),
      tool('read_bash', { shellId: 'one', delay: 10 }),
      tool('task', { description: 'Look', prompt: NOT_THE_USERS, agent_type: 'general-purpose', name: 'helper' }),
      tool('view', { path: `${project}/absent.txt` }),
      END_TURN,
      END_TURN,
    ],
    verdicts: { ok: 2, missing: 2 },
  }),
  opencode: ({ project }) => ({
    files: { 'a.txt': 'one\n' },
    steps: [
      tool('bash', { command: 'sleep 9', timeout: 200 }),
      tool('absent', {}),
      tool('task', { description: 'Look', prompt: NOT_THE_USERS, subagent_type: 'general' }),
      tool('edit', { filePath: `${project}/a.txt`, oldString: 'two', newString: 'three' }),
      END_TURN,
    ],
    verdicts: { ok: 1, timeout: 1, missing: 2 },
  }),
  pi: () => ({
    files: { 'a.txt': 'one\n' },
    steps: [
      tool('bash', { command: 'sleep 9', timeout: 1 }),
      tool('absent', {}),
      tool('read', { path: 'a.txt', limit: '1' }),
      tool('edit', { path: 'a.txt', oldText: 'two', newText: 'three' }),
      'grep -q two a.txt',
    ],
    verdicts: { ok: 2, timeout: 1, missing: 2 },
  }),
}

export async function readsItsOwnWays(person, { name }) {
  const { project, run, hardwon, session } = person
  const { also, files = {}, steps, verdicts, commits = '' } = PLAYS[name](person)
  writeFiles(project, files)
  await run(['git', 'init'])
  await hardwon('init', '--yes', '--host', name)
  if (also) await hardwon('init', '--yes', ...also)
  if (name === 'codex') await person.trustInCodex()
  await session(PROMPT, steps)
  assert.equal((await run(['git', 'log', '--format=%s'])).stdout.trim(), commits)

  for (const source of ['hooks', 'logs']) {
    if (source === 'logs') assert.ok((await hardwon('learn', '--yes')).calls > 0)
    const events = await person.events()
    assert.deepEqual((await hardwon('report')).verdicts, verdicts, `from ${source}: ${JSON.stringify(events)}`)
    assert.deepEqual(
      events.flatMap(({ role, text }) => (role === 'user' ? text : [])),
      [PROMPT],
    )
    assert.equal(new Set(events.flatMap(({ call }) => call?.session ?? [])).size, 1)
  }
  assert.deepEqual((await hardwon('doctor')).errors, [])
}
