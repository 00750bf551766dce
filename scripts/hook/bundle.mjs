// Builds what a hook runs: the package's bin as CommonJS, and the bundle that it loads from V8's code cache.
// A hook starts twice for every tool call, so the bundle is made to load only what that call uses:
// - defer.mjs and enclose.mjs put off constants and whole folders until their first use. Leaving the other learners
//   out of the bundle does not replace this, since most of the cost is in the modules that a call does need.
// - sqlite.cjs, lru-cache.mjs, performance.mjs and light-hash.ts stand in for modules that are slow to load.
import { createHash } from 'node:crypto'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import * as esbuild from 'esbuild'
import { withoutUnusedModules } from '../bundle-cli.mjs'
import { deferConstants } from './defer.mjs'
import { encloseGroups } from './enclose.mjs'

const require = createRequire(import.meta.url)
const at = (path) => fileURLToPath(new URL(path, import.meta.url))

/** It is optional, and npm drops it if it fails to compile. The bundle then leaves it to node_modules. */
export const HAS_ADDON = require.resolve
  .paths('better-sqlite3')
  .some((path) => existsSync(join(path, 'better-sqlite3')))

/** The packages on a tool call's path. Any other is loaded from node_modules, if it is ever needed. */
const BUNDLED = /^(?:@exodus\/bytes|kysely|unbash|better-sqlite3\/lib)(?:\/|$)/
/** What every tool call on a SQLite store loads. The first is the bundle's entry. */
const ROOTS = ['src/integrations/hosts/hook/index.ts', 'src/memory/local.ts']
/** Modules that are always imported, though most hooks use few of them. */
const SELDOM_USED =
  /^src\/(?:learners\/(?:knowledge|reflexes)|calls\/sql|store\/migrations|ledger\/rebuild|memory\/maintenance|integrations\/transcripts).*/
const ONE_SHOT_HASH = 'export const hash = (name, data, encoding = "hex") => start(name).update(data).digest(encoding)'
const COMMON = { bundle: true, format: 'cjs', platform: 'node', target: 'node20', logLevel: 'error' }

export async function bundleHook(outdir) {
  await Promise.all([bundleBin(outdir), bundleBody(outdir)])
}

function bundleBin(outdir) {
  return esbuild.build({
    ...COMMON,
    entryPoints: { bin: at('../../src/cli/bin.ts'), warning: at('../../src/integrations/hosts/hook/warning.ts') },
    outdir: join(outdir, 'cli'),
    outExtension: { '.js': '.cjs' },
    minify: true,
    // Its `import()` becomes a `require`, which spares `--help` the loader of ES modules.
    supported: { 'dynamic-import': false },
    define: { 'import.meta.dirname': '__dirname' },
    plugins: [builtApart, withoutUnusedModules, namedBuiltins],
  })
}

async function bundleBody(outdir) {
  const { outputFiles, metafile } = await esbuild.build({
    ...COMMON,
    absWorkingDir: at('../..'),
    entryPoints: [ROOTS[0]],
    metafile: true,
    write: false,
    legalComments: 'none',
    inject: [at('performance.mjs')],
    // A script that is run from a code cache cannot use import().
    supported: { 'dynamic-import': false },
    define: {
      BUNDLED_SQLITE: JSON.stringify(HAS_ADDON && require('better-sqlite3/package.json').version),
    },
    plugins: [packages, plainRequire, namedBuiltins],
  })
  const lazy = encloseGroups(deferConstants(outputFiles[0].text), groupsOf(metafile.inputs))
  const body = `(function (require, __dirname) { const module = {}; ${lazy}; return module.exports })`
  const options = { minify: true, target: 'node20', supported: { 'template-literal': false } }
  const { code } = await esbuild.transform(`globalThis.hardwonHook = ${body}`, options)
  if (/\P{ASCII}/u.test(code)) throw new Error("The hook's bundle must be ASCII: it is read without decoding.")
  const script = `// ${createHash('sha256').update(code).digest('hex').slice(0, 16)}\n${code}`
  writeFileSync(join(outdir, 'hook.bundle.js'), script)
}

/** Each module's group: its package, its folder if it is only imported on demand, or itself if seldom used. The rest have none. */
function groupsOf(inputs) {
  const always = new Set(ROOTS)
  for (const module of always)
    for (const { path, kind } of inputs[module]?.imports ?? []) if (kind !== 'dynamic-import') always.add(path)
  const groupOf = (path) =>
    /node_modules\/(kysely|unbash)\//.exec(path)?.[1] ??
    (always.has(path)
      ? SELDOM_USED.exec(path)?.[0]
      : /^src\/(store\/postgres|(?:integrations|learners|memory)\/\w+(?=\/)|\w+(?=\/))/.exec(path)?.[1])
  return new Map(Object.keys(inputs).map((path) => [path, groupOf(path)?.replace(/^|\W/g, 'part$')]))
}

/** The bin loads these only when it needs them, so they are files of their own. */
const builtApart = {
  name: 'built-apart',
  setup(build) {
    build.onResolve({ filter: /^\.\/(?:main|warning)\.js$/ }, ({ path }) => ({
      path: path.replace(/js$/, 'cjs'),
      external: true,
    }))
  },
}

const packages = {
  name: 'packages',
  setup(build) {
    build.onResolve({ filter: /^[@a-z]/ }, ({ path, kind, importer }) => {
      if (kind === 'entry-point') return undefined
      if (path === 'lru-cache') return { path: at('lru-cache.mjs') }
      if (path === 'better-sqlite3' && HAS_ADDON && importer !== at('sqlite.cjs')) return { path: at('sqlite.cjs') }
      return path.startsWith('node:') || BUNDLED.test(path) ? undefined : { path, external: true }
    })
  },
}

/** The bundle has a `require` of its own, and esbuild follows only that. */
const plainRequire = {
  name: 'plain-require',
  setup(build) {
    build.onLoad({ filter: /sqlite.driver\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace('createRequire(import.meta.url)', 'require'),
      loader: 'ts',
    }))
  },
}

/** Serves imports of `node:` modules. esbuild copies every property of a built-in module for each importer, and this only those in use. */
const namedBuiltins = {
  name: 'named-builtins',
  setup(build) {
    build.onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'builtin' } : undefined,
    )
    build.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: builtinSource(path),
      resolveDir: at('../../src/integrations/hosts/hook'),
    }))
  },
}

function builtinSource(path) {
  const builtin = require(path)
  const exportOf = (name) => {
    if (path !== 'node:crypto') return `export const ${name} = /* @__PURE__ */ load(${JSON.stringify(name)})`
    if (name === 'createHash') return "export { createHash } from './light-hash.ts'"
    if (name === 'hash') return `import { createHash as start } from './light-hash.ts'\n${ONE_SHOT_HASH}`
    // It is slow to load, so that waits for the first call.
    if (typeof builtin[name] === 'function') return `export const ${name} = (...args) => load('${name}')(...args)`
    return `export const ${name} = /* @__PURE__ */ load('${name}')`
  }
  return [
    `const load = (name) => process.getBuiltinModule('${path}')[name]`,
    `export default /* @__PURE__ */ process.getBuiltinModule('${path}')`,
    ...Object.keys(builtin).map(exportOf),
  ].join('\n')
}
