// How the time to read a call grows with its size, for shapes that are made to be awkward. Each is run at the size
// that the ledger keeps and at eight times that, so a linear reader has an exponent near 1 and a quadratic one near 2.
import { duration, load } from './support.mjs'

const CHARS = 8000
const FACTOR = 8
/** A shape that stays under this is too quick for its exponent to mean anything. */
const NOISE_MS = 10

/** Joins numbered pieces up to about `size` characters. */
function fill(size, piece, joint = '') {
  const pieces = []
  for (let length = 0; length < size; length += pieces.at(-1).length + joint.length)
    pieces.push(typeof piece === 'string' ? piece : piece(pieces.length))
  return pieces.join(joint)
}
const nest = (size, open, middle, close) => {
  const depth = Math.floor(size / (open.length + close.length))
  return open.repeat(depth) + middle + close.repeat(depth)
}

const SHELL = {
  'chained cd': (n) =>
    Array(30)
      .fill(`cd ${fill(n / 30, 'a/')} && cat b c d e f g`)
      .join(' && '),
  'many commands': (n) => fill(n, 'cd a', ' && '),
  'many flags': (n) => `ls ${fill(n, (i) => `-a${i}`, ' ')} x`,
  'many flags of a long program': (n) => `${fill(n / 2, 'x')} ${fill(n / 2, '-a b', ' ')}`,
  'many selectors': (n) => `pnpm ${fill(n, (i) => `--filter p${i}`, ' ')} test`,
  'many operands': (n) => `cp ${fill(n / 2, (i) => `a${i}`, ' ')} ${fill(n / 2, 'd')}`,
  'many wrappers': (n) => `${fill(n, 'sudo', ' ')} ls`,
  'many activations': (n) =>
    Array(30)
      .fill(`source ${fill(n / 30, 'a')}; sudo env npx ls`)
      .join('; '),
  'nested $(': (n) => `echo ${nest(n, '$(a ', 'b', ')')}`,
  'unclosed $(': (n) => `echo ${fill(n, '$(')}`,
  'a few unclosed $(': (n) => `echo ${'$('.repeat(32)}${fill(n, 'a ')}`,
  'unclosed ${': (n) => `echo ${fill(n, '${a:-')}`,
  'unclosed brackets': (n) => fill(n, '(('),
  'nested quotes and $(': (n) => `echo ${nest(n, '"$(a ', 'b', ')"')}`,
  'nested ${': (n) => `echo ${nest(n, '${a:-', 'b', '}')}`,
  'unclosed $((': (n) => `echo ${fill(n, '$((')}`,
  'nested subshells': (n) => nest(n, '( ', 'ls', ' )'),
  'unclosed braces': (n) => `echo ${fill(n, '{a,')}`,
  'a deep path': (n) => `cat /${fill(n, 'a/')}b`,
  'many imports': (n) => `python - <<E\n${fill(n, (i) => `import a${i}`, '\n')}\nE`,
  'blank lines of code': (n) => `python -c '${fill(n, ' ;')}'`,
  'many git configs': (n) => `git config ${fill(n, 'git config ')}`,
}
const SQL = {
  'columns by tables': (n) => `SELECT ${fill(n / 2, (i) => `c${i}`, ',')} FROM ${fill(n / 2, (i) => `t${i}`, ',')}`,
  'qualified columns': (n) => `SELECT ${fill(n / 2, (i) => `t${i}.c`, ',')} FROM ${fill(n / 2, (i) => `t${i}`, ',')}`,
  joins: (n) => `SELECT 1 FROM t ${fill(n, (i) => `JOIN t${i} ON a${i} = b`, ' ')}`,
  'nested subqueries': (n) => `SELECT a FROM t WHERE a IN ${nest(n, '(SELECT a FROM t WHERE a IN ', '(1)', ')')}`,
  'nested subqueries of no table': (n) => `SELECT ${nest(n, '(SELECT a,', '1', ')')}`,
  'columns of a long table': (n) => `SELECT ${fill(n / 2, (i) => `c${i}`, ',')} FROM ${fill(n / 2, 't')}`,
  'many values': (n) => `INSERT INTO t VALUES ${fill(n, (i) => `(${i})`, ',')}`,
  'many constructs': (n) => `SELECT ${fill(n, 'a::b', ',')} FROM t`,
  'unclosed dollar quotes': (n) => `SELECT ${fill(n, (i) => `$${'abcdefghij'[i % 10].repeat(1 + (i % 7))}`, ' ')}`,
  'a run of signs': (n) => `SELECT ${fill(n, '@')}`,
  'a run of digits': (n) => `SELECT ${fill(n, '1')}a`,
  'blank before a verb': (n) => `${fill(n, ' (')}x`,
}
const TEXTS = {
  'one word': (n) => fill(n, 'a'),
  spaces: (n) => `error${fill(n, ' ')}x`,
  'blank lines': (n) => `error${fill(n, '\n')}x`,
  digits: (n) => fill(n, '1'),
  quotes: (n) => fill(n, `'"`),
  'half-said errors': (n) => fill(n, 'column a Command b Key ( function c Permission for this '),
  'errors on one line': (n) => fill(n, 'a: not found No such file or directory '),
  'colour codes': (n) => fill(n, '\u001b[1;'),
  'secret names': (n) => fill(n, 'password='),
  'secret names and quotes': (n) => fill(n, 'token: "a\n'),
  'sentences about secrets': (n) => fill(n, 'the password for a is as '),
  'short options': (n) => fill(n, ' -t "a -u b -p'),
  'rows that do not end': (n) => fill(n, "insert into a (password) values ('"),
  'key edges': (n) => fill(n, '-----BEGIN PRIVATE KEY-----a'),
  addresses: (n) => fill(n, 'a://b:c'),
  'programs with options': (n) => fill(n, 'curl -u "mysql -p'),
  'token prefixes': (n) => fill(n, 'sk-eyJ-'),
}

export async function run({ quick }) {
  const { parseCall } = await load('calls/parse.js')
  const { classify } = await load('learners/failures/classify/classify.js')
  const { redact } = await load('events/redaction/redact.js')
  let runs = 0
  // A new tool name each time, or else the call would be known from the time before.
  const parse = (tool, input) => parseCall({ tool: `${tool} ${runs++}`, input }, { cwd: '/a', checkouts: ['/a'] })
  const fail = (parsed, output) => classify(parsed, { ok: false, exitCode: 2, output })
  const ordinary = [
    parse('bash', { command: 'a -b c | tail' }),
    parse('sql', { sql: 'SELECT a FROM b' }),
    parse('read', { path: 'a' }),
    parse('get', { a: 'aaa' }),
  ]
  const readers = [
    [
      'shell',
      SHELL,
      (command) => fail(parse('bash', { command }), 'ls: invalid option -- a\ncat: b: No such file or directory'),
    ],
    ['SQL', SQL, (sql) => fail(parse('sql', { sql }), 'column "c1" does not exist\nsyntax error at or near "::"')],
    ['error text', TEXTS, (output) => ordinary.map((parsed) => fail(parsed, output))],
    ['redaction', TEXTS, redact],
  ]
  return readers.flatMap(([reader, shapes, read]) => {
    const all = Object.entries(shapes).map(([shape, make]) => {
      const [small, large] = [CHARS, FACTOR * CHARS].map((size) => leastTime(read, make(size), quick ? 3 : 7))
      const exponent = large < NOISE_MS ? 1 : Math.log(large / small) / Math.log(FACTOR)
      return { shape, small, large, exponent }
    })
    const slowest = all.reduce((a, b) => (b.small > a.small ? b : a))
    const steepest = all.reduce((a, b) => (b.exponent > a.exponent ? b : a))

    return [...new Set([slowest, steepest])].map(({ shape, small, large, exponent }) => ({
      work: `growth of ${reader}, the ${shape === slowest.shape ? 'slowest' : 'steepest'} of ${all.length} shapes: ${shape}`,
      measured: `${duration(large)} for ${FACTOR * CHARS} characters`,
      against: `${duration(small)} for ${CHARS}`,
      ratio: exponent,
      target: 'at most 1.4',
    }))
  })
}

/** Processor time, in milliseconds. */
function leastTime(read, text, rounds) {
  const times = Array.from({ length: rounds }, () => {
    const before = process.cpuUsage()
    read(text)
    const { user, system } = process.cpuUsage(before)
    return (user + system) / 1000
  })
  return Math.min(...times)
}
