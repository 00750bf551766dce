// Bundles the command line. Loading its several hundred modules one by one would take longer than most commands do.
import { readFile } from 'node:fs/promises'
import { join, relative, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import * as esbuild from 'esbuild'

const SOURCE = fileURLToPath(new URL('../src', import.meta.url))
/** The packages that most commands load. They are bundled with their own dependencies; any other stays in node_modules. */
const BUNDLED = /^(?:@exodus\/bytes\/.+|commander|kysely|lru-cache|string-width)$/
const COMMON = { bundle: true, platform: 'node', target: 'node20', logLevel: 'error' }

/**
 * `main.cjs` holds the commands, and is all that `--help` loads. It is CommonJS, since Node's loader of ES modules
 * would make `--help` about 20 ms slower. Whatever it imports with `import()` becomes an ES module in `cli/parts/`. The two
 * have their own copies of what both use.
 */
export async function bundleCli(outdir) {
  const parts = new Set()
  await esbuild.build({
    ...COMMON,
    entryPoints: [join(SOURCE, 'cli/main.ts')],
    outfile: join(outdir, 'cli/main.cjs'),
    format: 'cjs',
    plugins: [
      packages,
      splitOff(parts),
      withoutUnusedModules,
      lazyStringWidth,
      originalPlaces('..', "require('node:url').pathToFileURL(__filename)"),
      builtins,
    ],
  })
  if (/instanceof (?:Input|Access|NotFound|Store)Error/.test(await readFile(join(outdir, 'cli/main.cjs'), 'utf8')))
    throw new Error('A command has its own copies of the error classes, so use isInputError in place of instanceof.')
  await esbuild.build({
    ...COMMON,
    entryPoints: [...parts].map((file) => ({ in: file, out: partName(file) })),
    outdir: join(outdir, 'cli/parts'),
    format: 'esm',
    splitting: true,
    plugins: [packages, originalPlaces('../..', 'import.meta.url'), builtins],
  })
}

function placeOf(file) {
  return relative(SOURCE, file).replaceAll(sep, '/').replace(/\.ts$/, '')
}

function partName(file) {
  return placeOf(file).replaceAll('/', '-')
}

function splitOff(parts) {
  return {
    name: 'split-off',
    setup(build) {
      build.onResolve({ filter: /^\./ }, ({ path, kind, resolveDir }) => {
        if (kind !== 'dynamic-import') return undefined
        const file = join(resolveDir, path.replace(/\.js$/, '.ts'))
        parts.add(file)
        return { path: `./parts/${partName(file)}.js`, external: true }
      })
    },
  }
}

/** None of our modules is imported for its effects, so one whose exports are not used can be left out. */
export const withoutUnusedModules = {
  name: 'without-unused-modules',
  setup(build) {
    build.onResolve({ filter: /^\..*\.js$/ }, ({ path, importer, resolveDir }) =>
      importer.endsWith('.ts') ? { path: join(resolveDir, path.replace(/js$/, 'ts')), sideEffects: false } : undefined,
    )
  },
}

const packages = {
  name: 'packages',
  setup(build) {
    build.onResolve({ filter: /^[@a-z]/ }, ({ path, kind, importer }) => {
      const isBundled = kind === 'entry-point' || BUNDLED.test(path) || /node_modules/.test(relative(SOURCE, importer))
      return isBundled || path.startsWith('node:') ? undefined : { path, external: true }
    })
  },
}

/** string-width starts an `Intl.Segmenter` as it loads, which takes 12 ms. This puts that off until its first call. */
const lazyStringWidth = {
  name: 'lazy-string-width',
  setup(build) {
    build.onResolve({ filter: /^string-width$/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'lazy' } : undefined,
    )
    build.onLoad({ filter: /./, namespace: 'lazy' }, () => ({
      contents: "export default (text) => require('string-width').default(text)",
      resolveDir: SOURCE,
    }))
  },
}

/** Modules find workers and assets through `import.meta.url`, so each keeps the URL that it has when not bundled. */
function originalPlaces(top, bundleUrl) {
  return {
    name: 'original-places',
    setup(build) {
      build.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
        const own = `new URL(${JSON.stringify(`${top}/${placeOf(path)}.js`)}, ${bundleUrl}).href`
        return { contents: (await readFile(path, 'utf8')).replaceAll('import.meta.url', own), loader: 'ts' }
      })
    },
  }
}

/** Commander is CommonJS, and an ES module has no `require`. It loads `child_process` for a feature that we do not use. */
const builtins = {
  name: 'builtins',
  setup(build) {
    build.onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === 'require-call' ? { path, namespace: 'builtin' } : undefined,
    )
    build.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => {
      const load = `process.getBuiltinModule(${JSON.stringify(path)})`
      const isRare = path === 'node:child_process'
      return { contents: `module.exports = ${isRare ? `new Proxy({}, { get: (_, name) => ${load}[name] })` : load}` }
    })
  },
}
