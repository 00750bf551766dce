// Starting the query builder costs a hook more than all its queries do. This compiles the store's prepared queries
// for SQLite at build time, and hands each result to its `prepare` or `prepareList` as a second argument.
import { readFile } from 'node:fs/promises'
import { pathToFileURL } from 'node:url'
import { runInThisContext } from 'node:vm'
import { parse } from 'acorn'
import { simple } from 'acorn-walk'
import * as esbuild from 'esbuild'
import { DummyDriver, Kysely, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from 'kysely'

/** Few calls have more parts than this. A longer list is compiled when it is met. */
const LIST_SIZES = [1, 2, 4, 8, 16, 32, 64]

const builder = new Kysely({
  dialect: {
    createDriver: () => new DummyDriver(),
    createAdapter: () => new SqliteAdapter(),
    createIntrospector: (db) => new SqliteIntrospector(db),
    createQueryCompiler: () => new SqliteQueryCompiler(),
  },
})

/** An esbuild plugin. `prepareModule` is the built `store/prepare.js`. */
export async function compiledQueries(prepareModule) {
  const { templateOf, withListOf } = await import(pathToFileURL(prepareModule).href)
  const single = (build) => JSON.stringify(templateOf(build, builder))
  const list = (build) => `{ ${LIST_SIZES.map((size) => `${size}: () => (${single(withListOf(size, build))})`)} }`
  const compilers = new Map([
    ['prepare', single],
    ['prepareList', list],
  ])
  return {
    name: 'compiled-queries',
    setup(build) {
      build.onLoad({ filter: /src[\\/]store[\\/][^\\/]+\.ts$/ }, async ({ path }) => {
        const source = await readFile(path, 'utf8')
        if (!source.includes("from './prepare.js'")) return undefined
        const { code } = await esbuild.transform(source, { loader: 'ts', target: 'node20' })
        return { contents: withTemplates(code, compilers) }
      })
    },
  }
}

function withTemplates(code, compilers) {
  const calls = []
  simple(parse(code, { ecmaVersion: 'latest', sourceType: 'module' }), {
    CallExpression: (call) => compilers.has(call.callee.name) && calls.push(call),
  })
  return calls.reduceRight((text, { callee, arguments: [{ start, end }] }) => {
    const template = compileAlone(code.slice(start, end), compilers.get(callee.name))
    return template ? `${text.slice(0, end)}, ${template}${text.slice(end)}` : text
  }, code)
}

/** Nothing for a query that uses a name from around it: that one is compiled when it first runs. */
function compileAlone(source, compile) {
  try {
    return compile(runInThisContext(`(${source})`))
  } catch (error) {
    if (error instanceof ReferenceError) return undefined
    throw error
  }
}
