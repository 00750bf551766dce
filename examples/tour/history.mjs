// Makes a small agent history by really running commands in a throwaway project.
// Only the commands and their times are scripted.
import { spawnSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

const MINUTE_MS = 60_000
const DAY_MS = 86_400_000

const PROJECT = {
  'AGENTS.md': '- Always run `npm run lint` before committing.\n- Never edit files in `generated/`.\n',
  'package.json': JSON.stringify({ name: 'shop', private: true, scripts: { 'test:unit': 'node cart.test.js' } }),
  'cart.js': 'exports.total = (prices) => prices.reduce((sum, price) => sum + price, 0)\n',
  'cart.test.js': "require('node:assert').equal(require('./cart.js').total([2, 3]), 5)\n",
  'config/app.yaml': 'currency: EUR\n',
  'scripts/seed.mjs': "console.log('Seeded 3 products.')\n",
}

/** An agent that starts every session knowing nothing. */
const SESSIONS = {
  monday: ['cat config/app.yml', 'ls config', 'cat config/app.yaml', 'npm run test', 'npm run', 'npm run test:unit'],
  tuesday: [
    'grep -n discount cart.js',
    'npm run test 2>&1 | tail -20',
    'npm run test:unit',
    'node scripts/seed.js',
    'node scripts/seed.mjs',
    'grep --line-numbers total cart.js',
    'grep --line-number total cart.js',
  ],
  wednesday: [
    'grep currency config/app.yml',
    'grep currency config/app.yaml',
    'node --check-syntax cart.js',
    'node --check cart.js',
    'node --check cart.js && npm run test',
    'npm run test:unit',
  ],
}

/** Writes the project and its history into `folder`, and returns where they are. */
export function makeHistory(folder) {
  const cwd = join(folder, 'shop')
  for (const [name, text] of Object.entries(PROJECT)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true })
    writeFileSync(join(cwd, name), text)
  }
  // In a repository, a message names a file by its short path.
  spawnSync('git', ['init', '--quiet'], { cwd })
  const env = { ...process.env, LC_ALL: 'C', npm_config_loglevel: 'notice', npm_config_logs_max: '0' }
  const calls = Object.entries(SESSIONS).flatMap(([session, commands], day, days) =>
    commands.map((command, minute) => {
      const at = new Date(Date.now() - (days.length - day) * DAY_MS + minute * MINUTE_MS).toISOString()
      const { status, stdout, stderr } = spawnSync(command, { cwd, env, shell: true, encoding: 'utf8' })
      return {
        session,
        at,
        cwd,
        tool: 'Bash',
        input: { command },
        ok: status === 0,
        exitCode: status,
        output: stdout + stderr,
      }
    }),
  )
  const log = join(folder, 'history.jsonl')
  writeFileSync(log, calls.map((call) => `${JSON.stringify(call)}\n`).join(''))
  return { log, cwd }
}
