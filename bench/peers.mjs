// Two other memories, each holding the given texts on disk. They reach nothing but this machine.
// Each is filled in bulk, which is not timed, and then added to and searched through its public interface.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { connectMcp } from './mcp-client.mjs'

/** As MiniLM has. mem0's default, 1,536, would make its search slower. */
const DIMENSIONS = 384
const USER = 'bench'

/** By name. Each gives `add(text)`, `search(words)`, which returns the texts that it found, and `close()`. */
export const PEERS = { mem0, 'server-memory': serverMemory }

async function mem0(texts, folder) {
  Object.assign(process.env, { MEM0_TELEMETRY: 'false', MEM0_DIR: folder })
  const { Memory } = await import('mem0ai/oss')
  const embedder = await startEmbedder()
  const service = { apiKey: 'none', baseURL: `http://127.0.0.1:${embedder.address().port}` }
  const name = join(folder, `mem0-${texts.length}`)
  const memory = new Memory({
    embedder: { provider: 'openai', config: service },
    llm: { provider: 'openai', config: service },
    vectorStore: { provider: 'memory', config: { dimension: DIMENSIONS, dbPath: `${name}.db` } },
    historyStore: { provider: 'sqlite', config: { historyDbPath: `${name}-history.db` } },
  })
  const add = (text) => memory.add(text, { userId: USER, infer: false })
  // The rest are stored just as it stored the first.
  const [first, ...rest] = texts
  const { payload } = await add(first).then(({ results }) => memory.vectorStore.get(results[0].id))
  await memory.vectorStore.insert(
    rest.map(embed),
    rest.map(() => randomUUID()),
    rest.map((text) => ({ ...payload, data: text, textLemmatized: text })),
  )
  return {
    add,
    async search(words) {
      const { results } = await memory.search(words.join(' '), { filters: { user_id: USER }, topK: 10 })
      return results.map((result) => result.memory)
    },
    close: () => embedder.close().closeAllConnections(),
  }
}

/** Speaks OpenAI's protocol, and costs next to nothing: a real model would only add to mem0's times. */
async function startEmbedder() {
  const server = createServer(async (request, response) => {
    const { input } = await json(request)
    const data = [input].flat().map((text, index) => ({ index, embedding: embed(text) }))
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ data }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return server
}

/** Counts words, each in a dimension chosen by its letters. */
function embed(text) {
  const vector = Array(DIMENSIONS).fill(0)
  for (const word of text.split(' '))
    vector[[...word].reduce((sum, letter) => (31 * sum + letter.charCodeAt(0)) % DIMENSIONS, 0)]++
  return vector
}

async function serverMemory(texts, folder) {
  const entityOf = (text) => ({ name: randomUUID().slice(0, 13), entityType: 'fact', observations: [text] })
  const file = join(folder, `graph-${texts.length}.jsonl`)
  writeFileSync(file, texts.map((text) => JSON.stringify({ type: 'entity', ...entityOf(text) })).join('\n'))
  const program = fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-memory/dist/index.js'))
  const { call, close } = await connectMcp([program], folder, { MEMORY_FILE_PATH: file })
  return {
    add: (text) => call('create_entities', { entities: [entityOf(text)] }),
    async search(words) {
      // It matches one substring and returns every match, so it is given the rarest word alone: its quickest case.
      const [query] = words.toSorted((a, b) => b.length - a.length)
      const { structuredContent } = await call('search_nodes', { query })
      return structuredContent.entities.map(({ observations }) => observations[0])
    },
    close,
  }
}
