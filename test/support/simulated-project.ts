// Agents at work in small simulated projects. Each outcome follows from the state of the project, which changes, so a
// hold can be wrong as well as right.
import fc from 'fast-check'

type Pick = <T>(choices: readonly T[]) => T
interface Attempt {
  tool: string
  input: unknown
  ok: boolean
  output: string
}
/** Makes a project, and returns a function that gives an agent's next few calls in it. */
type Project = (pick: Pick) => () => Attempt[]

const attempt = (tool: string, input: unknown, error?: string | false): Attempt => ({
  tool,
  input,
  ok: !error,
  output: error || 'done',
})
const oneIn = (pick: Pick, count: number) => pick(Array.from({ length: count }, (_, index) => index)) === 0

const coding: Project = (pick) => {
  const files = new Set(['src/cart.ts', 'src/price.ts', 'config/app.yaml', 'README.md'])
  const programs = new Set(['python3', 'grep'])
  const shell = (command: string, error?: string | false) => attempt('Bash', { command }, error)
  const missing = (program: string) => !programs.has(program) && `bash: ${program}: command not found`
  const read = (path: string) => shell(`cat ${path}`, !files.has(path) && `cat: ${path}: No such file or directory`)
  const tasks = [
    () => {
      const script = pick(['seed', 'report', 'migrate', 'backfill'])
      const run = (program: string) => shell(`${program} tools/${script}.py`, missing(program))
      return oneIn(pick, 2) ? [run('python'), run('python3')] : [run('python3')]
    },
    () => {
      const search = shell(`rg ${pick(['total', 'discount', 'vat'])} src`, missing('rg'))
      if (search.ok || !oneIn(pick, 8)) return [search]
      programs.add('rg')
      return [search, shell('sudo apt-get install -y ripgrep')]
    },
    () => [read(pick([...files]))],
    () => [read('config/app.yml'), read('config/app.yaml')],
    () => {
      const path = `src/${pick(['tax', 'stock', 'refund', 'coupon', 'invoice'])}.ts`
      const first = read(path)
      if (first.ok || oneIn(pick, 2)) return [first]
      files.add(path)
      return [first, attempt('Write', { file_path: path, content: 'export {}' }), read(path)]
    },
    () => [read(`legacy/${pick(['cart', 'price', 'index'])}.js`)],
    () => {
      // A colleague adds the file, which no call shows.
      const path = `docs/${pick(['api', 'setup', 'release'])}.md`
      if (oneIn(pick, 4)) files.add(path)
      return [read(path)]
    },
    () => [shell('npm run check', 'npm error Missing script: "check"'), shell('npm run typecheck')],
    () => [shell('git log --one-line', 'fatal: unrecognized argument: --one-line'), shell('git log --oneline')],
    () => [shell('npm test', oneIn(pick, 3) && 'FAIL src/cart.test.ts\nTests: 1 failed, 11 passed')],
    () => [shell('git fetch', oneIn(pick, 4) && 'fatal: unable to access the remote: Connection timed out')],
  ]
  return () => pick(tasks)()
}

const sql: Project = (pick) => {
  const tables = new Map([
    ['orders', ['id', 'total', 'placed_at']],
    ['customers', ['id', 'name', 'city']],
  ])
  const select = (column: string, table: string) => {
    const columns = tables.get(table)
    const error = columns ? !columns.includes(column) && `no such column: ${column}` : `no such table: ${table}`
    return attempt('query', { sql: `SELECT ${column} FROM ${table} LIMIT ${pick([1, 5, 10, 50, 100])}` }, error)
  }
  const tasks = [
    () => [select(pick(['id', 'total', 'placed_at']), 'orders')],
    () => [select(pick(['id', 'name', 'city']), 'customers')],
    () => [select('amount', 'orders'), select('total', 'orders')],
    () => [select('name', 'customer'), select('name', 'customers')],
    () => [select(`${pick(['home', 'work', 'billing', 'main'])}_${pick(['phone', 'email', 'zip'])}`, 'customers')],
    () => {
      if (tables.has('refunds') || !oneIn(pick, 6)) return [select('id', 'refunds')]
      tables.set('refunds', ['id'])
      return [attempt('query', { sql: 'CREATE TABLE refunds (id integer)' }), select('id', 'refunds')]
    },
  ]
  return () => pick(tasks)()
}

const api: Project = (pick) => {
  const title = () => `${pick(['Slow', 'Broken', 'Missing'])} ${pick(['login', 'search', 'export', 'upload'])}`
  const ticket = (fields, error?: string | false) => attempt('create_ticket', { title: title(), ...fields }, error)
  const tasks = [
    () => [ticket({ priority: pick(['low', 'high']) }, oneIn(pick, 8) && '503 Service Unavailable')],
    () => [ticket({}, 'Missing required field: priority'), ticket({ priority: 'low' })],
    () => [ticket({ priority: 'low', owner: 'me' }, 'Unknown field: owner'), ticket({ priority: 'low' })],
    () => [attempt('find_tickets', { text: title() }, 'Unknown tool: find_tickets')],
    () => [attempt('search_tickets', { text: title() })],
  ]
  return () => pick(tasks)()
}

export const PROJECTS = { coding, sql, api }

/** The log of three projects of one kind, each with eight sessions on successive days. It is the same every time. */
export function simulatedLog(project: Project): string {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed: 14, numRuns: 5000 })
  const pick: Pick = (choices) => choices[numbers.pop() % choices.length]
  const lines = ['shop', 'depot', 'billing'].flatMap((scope) => {
    const next = project(pick)
    return [1, 2, 3, 4, 5, 6, 7, 8].flatMap((day) =>
      Array.from({ length: 12 }, next)
        .flat()
        .map((call, minute) => {
          const at = new Date(Date.UTC(2026, 2, day, 9, minute)).toISOString()
          return JSON.stringify({ ...call, id: `${minute}`, session: `${scope} ${day}`, scope, cwd: `/${scope}`, at })
        }),
    )
  })
  return lines.join('\n')
}
