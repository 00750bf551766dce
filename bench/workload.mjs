// Seeded tool calls with their results: a coding agent that reads, searches, edits, runs commands and queries a
// database. About one call in twenty fails, and most failures are followed by what works, so rules and fixes arise.
import { seeded } from './support.mjs'

export const SCOPE = 'example.com/team/shop'
const ROOT = '/home/dev/shop'
const CALLS_PER_SESSION = 80
const SECONDS_PER_CALL = 10
const FILES = 3000

const NOUNS =
  `account basket cache client config coupon customer export filter handler index invoice ledger loader order
  parcel parser payment price product queue refund report request router schema session stock token worker`.split(/\s+/)
const VERBS = 'add build check find load merge parse read resolve save send split update validate'.split(' ')

/** Endless `{ call, result }`. `from` is the number of calls that came before, which sets the time. */
export function* workload(seed, from = 0) {
  const dice = diceOf(seed)
  let session
  for (let number = from; ; ) {
    if (!session || dice.below(CALLS_PER_SESSION) === 0) session = dice.token(32)
    for (const [tool, input, result] of dice.pick(EPISODES)(dice)) {
      const at = new Date(Date.UTC(2025, 0, 1) + 1000 * SECONDS_PER_CALL * number++).toISOString()
      yield { call: { tool, input, session, id: `toolu_${dice.token(24)}`, cwd: ROOT, at }, result }
    }
  }
}

/** The next `count` of a workload, as they arrive from a host: freshly parsed from JSON. */
export function take(calls, count) {
  return JSON.parse(JSON.stringify(Array.from({ length: count }, () => calls.next().value)))
}

function diceOf(seed) {
  const next = seeded(seed)
  const below = (limit) => Math.floor(next() * limit)
  const pick = (list) => list[below(list.length)]
  const noun = () => pick(NOUNS)
  const name = () => `${pick(VERBS)}_${noun()}`
  const line = () => `  const ${noun()} = await ${name()}(${noun()}, { ${noun()}: ${below(100)} })\n`
  const source = Array.from({ length: 2000 }, line).join('')
  return {
    below,
    pick,
    noun,
    name,
    token: (length) =>
      Array.from({ length: length / 4 }, () => (below(2 ** 16) + 2 ** 16).toString(16).slice(1)).join(''),
    /** Some files are met far more often than others. */
    file() {
      const number = Math.floor(FILES ** next())
      const [area, topic] = [number % 12, Math.floor(number / 12) % NOUNS.length]
      return `src/${NOUNS[area]}/${NOUNS[topic]}/${VERBS[number % VERBS.length]}-${number}.ts`
    },
    /** From a line up to `most` characters, with short ones the more common. */
    code(most) {
      const start = below(source.length - most)
      return source.slice(start, start + Math.floor(40 * (most / 40) ** next()))
    },
  }
}

const worked = (output) => ({ ok: true, output })
const failed = (output, exitCode) => ({ ok: false, output, exitCode })
const bash = (command, result) => ['Bash', { command, description: 'Run a step of the task' }, result]
const sql = (query, result) => ['mcp__db__query', { sql: query }, result]
const read = (file, result) => ['Read', { file_path: `${ROOT}/${file}` }, result]

const COMMANDS = [
  (d) => `git diff -- ${d.file()}`,
  (d) => `git log --oneline -${1 + d.below(20)}`,
  () => 'git status --short',
  (d) => `git add ${d.file()} && git commit -m "Fix ${d.name()} for each ${d.noun()}"`,
  (d) => `npx vitest run ${d.file()} 2>&1 | tail -${10 + d.below(30)}`,
  (d) => `cd src/${d.noun()} && ls -la`,
  (d) => `grep -rn "${d.name()}" src --include=*.ts | head -20`,
  (d) => `npm run ${d.pick(['lint', 'build', 'typecheck'])}`,
  (d) => `sed -n '${d.below(200)},${200 + d.below(200)}p' ${d.file()}`,
]
const QUERIES = [
  (d) => `SELECT id, ${d.noun()}_id, total FROM ${d.noun()}s WHERE id = ${d.below(1e6)}`,
  (d) => `SELECT a.name, count(*) FROM ${d.noun()}s a JOIN ${d.noun()}s b ON b.parent = a.id GROUP BY a.name LIMIT 20`,
  (d) => `INSERT INTO ${d.noun()}s (name, total) VALUES ('${d.name()}', ${d.below(1e4)})`,
]
const MISTAKES = [
  (d, script = `scripts/${d.name()}.py`) => [
    bash(`python ${script}`, failed('bash: python: command not found', 127)),
    bash(`python3 ${script}`, worked('done')),
  ],
  (d, task = `${d.noun()}:${d.pick(VERBS)}`) => [
    bash(`npm run ${task}s`, failed(`npm error Missing script: "${task}s"`, 1)),
    bash(`npm run ${task}`, worked('done')),
  ],
  (d, flag = `--${d.noun()}`) => [
    bash(`git log ${flag} -5`, failed(`fatal: unrecognized argument: ${flag}`, 128)),
    bash('git log -5', worked(d.code(400))),
  ],
  (d, file = d.file()) => [
    read(file.replace('.ts', '.js'), failed('File does not exist.')),
    read(file, worked(d.code(8000))),
  ],
  (d, table = `${d.noun()}s`, column = d.noun()) => [
    sql(`SELECT ${column} FROM ${table} LIMIT 5`, failed(`column "${column}" does not exist`)),
    sql(`SELECT ${column}_id FROM ${table} LIMIT 5`, worked('[]')),
  ],
  (d) => [bash(`npx vitest run ${d.file()}`, failed(`${d.code(3000)}\nAssertionError\n Tests  1 failed`, 1))],
]

/** What an agent does next, each as often as it stands in the list. */
const EPISODES = [
  [27, (d) => [read(d.file(), worked(d.code(8000)))]],
  [25, (d) => [bash(d.pick(COMMANDS)(d), worked(d.code(2000)))]],
  [
    17,
    (d) => {
      const input = { file_path: `${ROOT}/${d.file()}`, old_string: d.code(1000), new_string: d.code(1500) }
      return [['Edit', input, worked('The file has been updated.')]]
    },
  ],
  [12, (d) => [['Grep', { pattern: d.name(), path: `${ROOT}/src`, output_mode: 'content' }, worked(d.code(2000))]]],
  [8, (d) => [sql(d.pick(QUERIES)(d), worked(`[{"id":${d.below(1e6)}}]`))]],
  [4, (d) => [['mcp__tracker__get_ticket', { project: 'shop', number: d.below(5000) }, worked(d.code(1000))]]],
  [2, (d) => [['Write', { file_path: `${ROOT}/${d.file()}`, content: d.code(8000) }, worked('File created.')]]],
  [5, (d) => d.pick(MISTAKES)(d)],
].flatMap(([share, episode]) => Array(share).fill(episode))

/** Endless lists of words, whose frequencies follow Zipf's law. None is a stop word, so all search for the same. */
export function* phrases(seed, length) {
  const VOCABULARY = 20_000
  const next = seeded(seed)
  for (;;) yield Array.from({ length }, () => `w${Math.floor(VOCABULARY ** next())}x`)
}

/** The texts of `count` memories. A longer list begins with the shorter. */
export function memories(count) {
  const words = phrases(1, 14)
  return Array.from({ length: count }, () => words.next().value.join(' '))
}
