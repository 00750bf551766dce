// Recall against a bare FTS5 query over the same texts. Usage: node bench/knowledge.mjs [items]
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import Database from 'better-sqlite3'

const { open } = await import(pathToFileURL(resolve(process.env.HARDWON_DIST ?? 'dist', 'index.js')).href)
const ITEMS = Number(process.argv[2] ?? 100_000)
const QUERIES = 200
const VOCABULARY = 20_000

let seed = 1
function random() {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0
  return seed / 2 ** 32
}
// Word frequencies follow Zipf's law. None is a stop word, so both sides search for the same terms.
const word = () => `w${Math.floor(VOCABULARY ** random())}x`
const words = (length) => Array.from({ length }, word)

const memory = await open({ store: ':memory:', scope: 'bench', probes: false })
const bare = new Database(':memory:')
bare.exec('CREATE VIRTUAL TABLE items USING fts5(text, tokenize = porter)')
const insert = bare.prepare('INSERT INTO items VALUES (?)')
for (let item = 0; item < ITEMS; item++) {
  const text = words(14).join(' ')
  insert.run(text)
  await memory.remember({ text })
}

const search = bare.prepare('SELECT text FROM items WHERE items MATCH ? ORDER BY bm25(items) LIMIT 10')
const contenders = {
  'bare FTS5': (query) => search.all(query.map((each) => `"${each}"`).join(' OR ')),
  recall: (query) => memory.recall(query.join(' '), { embeddings: false }),
  context: (query) => memory.context(query.join(' ')),
}
const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]))
for (let round = 0; round < QUERIES; round++) {
  const query = [...new Set(words(4))]
  for (const [name, ask] of Object.entries(contenders)) {
    const start = performance.now()
    await ask(query)
    times[name].push(performance.now() - start)
  }
}
const median = (name) => times[name].sort((a, b) => a - b)[QUERIES / 2]
for (const name of Object.keys(times))
  console.log(`${name}: median ${median(name).toFixed(2)} ms, ${(median(name) / median('bare FTS5')).toFixed(2)}x`)
await memory.close()
