// How well and how fast reflexes answer.
// usage: node bench/reflexes.mjs EXAMPLES [accuracy | speed]
// EXAMPLES is any file that `hardwon teach` reads, with 100 examples an intent: the training split of CLINC150, say.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { BIN, load } from './support.mjs'

const { Database } = await load('store/sqlite/driver.js')
const { open } = await load()
const { readExamples } = await load('learners/reflexes/example-file.js')

const [file, only] = process.argv.slice(2)
if (!file) throw new Error('usage: node bench/reflexes.mjs EXAMPLES [accuracy | speed]')
const { examples } = await readExamples(file)
if (only !== 'speed') console.table(await accuracy())
if (only !== 'accuracy') console.table(await speed())

/** A fifth of each intent is asked. A fifth of the intents is never taught, and asked as well. */
async function accuracy() {
  const intents = shuffled([...new Set(examples.map(({ intent }) => intent))])
  const groups = intents.map((name) => examples.filter(({ intent }) => intent === name))
  const fourFifths = (list) => Math.floor(list.length * 0.8)
  const heldOut = (group) => group.slice(fourFifths(group))
  const untaught = groups.slice(fourFifths(groups)).flatMap(heldOut)
  const rows = []
  for (const taught of [groups.slice(0, fourFifths(groups)), groups.slice(0, 10)]) {
    for (const each of [5, 10, 30, 80]) {
      const lessons = taught.flatMap((group) => shuffled(group.slice(0, fourFifths(group))).slice(0, each))
      for (const order of each === 30 ? ['by intent', 'shuffled'] : ['by intent']) {
        const figures = await score(
          order === 'shuffled' ? shuffled(lessons) : lessons,
          taught.flatMap(heldOut),
          untaught,
        )
        rows.push({ intents: taught.length, each, order, ...figures })
      }
    }
  }
  return rows
}

async function score(lessons, questions, untaught) {
  const memory = await open({ store: ':memory:', scope: 'bench', probes: false })
  await memory.teachAll(lessons)
  const ask = (list) => Promise.all(list.map(async ({ text }) => (await memory.respond(text))?.intent))
  const [answers, strays] = [await ask(questions), await ask(untaught)]
  await memory.close()
  const answered = answers.filter(Boolean).length
  const percent = (part, whole) => rounded((100 * part) / whole)
  return {
    precision: percent(answers.filter((intent, at) => intent === questions[at].intent).length, answered),
    coverage: percent(answered, questions.length),
    untaughtAnswered: percent(strays.filter(Boolean).length, untaught.length),
  }
}

async function speed() {
  const folder = mkdtempSync(join(tmpdir(), 'hardwon-bench-'))
  const openAt = (name) => open({ store: join(folder, name), scope: 'bench', probes: false })
  try {
    const [full, small] = [await openAt('full.db'), await openAt('small.db')]
    await full.teachAll(examples.slice(0, -1000))
    const teaching = await interleaved(1000, [
      (at) => full.teach(examples.at(at - 1000)),
      (at) => small.teach(examples[at]),
    ])

    const search = ftsOver(join(folder, 'fts.db'))
    // One more word keeps them from being phrases that were taught.
    const questions = shuffled(examples).map(({ text }) => `well ${text}`)
    const respond = (at) => full.respond(questions[at])
    const anyWord = await interleaved(1000, [respond, (at) => search(questions[at], 'OR')])
    const everyWord = await interleaved(1000, [respond, (at) => search(questions[at], 'AND')])
    const { reflexes } = await full.status()
    await Promise.all([full.close(), small.close()])

    const cli = (name) => () => {
      const args = ['--store', join(folder, name), '--scope', 'bench', 'respond', examples[0].text]
      spawnSync(process.execPath, [BIN, ...args])
    }
    const megabytes = rounded(statSync(join(folder, 'full.db')).size / 1e6)
    console.log(`${examples.length} examples, ${reflexes} reflexes, ${megabytes} MB`)
    return {
      'teach: last thousand / first thousand': teaching,
      'respond / FTS5, any word': anyWord,
      'respond / FTS5, every word': everyWord,
      'cold respond: all examples / a thousand': await interleaved(10, [cli('full.db'), cli('small.db')]),
    }
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}

/** The nearest example by BM25. */
function ftsOver(path) {
  const database = new Database(path)
  database.exec('CREATE VIRTUAL TABLE examples USING fts5(text, intent UNINDEXED)')
  const insert = database.prepare('INSERT INTO examples VALUES (?, ?)')
  database.exec('BEGIN')
  for (const { text, intent } of examples) insert.all(text, intent)
  database.exec('COMMIT')
  const nearest = database.prepare('SELECT intent FROM examples WHERE examples MATCH ? ORDER BY rank LIMIT 1')
  const quotedWords = (text) => text.match(/[\p{L}\p{N}]+/gu).map((word) => `"${word}"`)
  return (text, operator) => nearest.get(quotedWords(text).join(` ${operator} `))
}

/** Mean milliseconds of two jobs that take turns, so that both meet the same noise. */
async function interleaved(rounds, jobs) {
  const totals = [0, 0]
  for (let round = 0; round < rounds; round++) {
    for (const [at, job] of jobs.entries()) {
      const start = performance.now()
      await job(round)
      totals[at] += performance.now() - start
    }
  }
  const [ms, baselineMs] = totals.map((total) => rounded(total / rounds, 2))
  return { ms, baselineMs, ratio: rounded(totals[0] / totals[1], 2) }
}

function shuffled(list) {
  let state = 1
  const keyed = list.map((item) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0
    return { item, key: state }
  })
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item)
}

function rounded(value, digits = 1) {
  return Number(value.toFixed(digits))
}
