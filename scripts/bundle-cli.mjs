// Bundles the command line. Loading its several hundred modules one by one would take longer than most commands do.
import { readFile } from 'node:fs/promises'
import { join, relative, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import * as esbuild from 'esbuild'

const SOURCE = fileURLToPath(new URL('../src', import.meta.url))
/** Those that every command loads. Any other comes from node_modules. */
const BUNDLED = /^(?:commander|kysely)$/
const COMMON = { bundle: true, platform: 'node', target: 'node20', logLevel: 'error' }

/**
 * `main.cjs` declares the commands, and is all that `--help` loads. Whatever it imports with `import()` becomes an ES
 * module in `cli/parts/`. The two have their own copies of what both use.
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
      originalPlaces('..', "require('node:url').pathToFileURL(__filename)"),
      builtins,
    ],
  })
  if (/instanceof (?:Input|Access|NotFound|Store)Error/.test(await readFile(join(outdir, 'cli/main.cjs'), 'utf8')))
    throw new Error("A command's declaration cannot test the library's errors with instanceof: it has its own classes.")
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

const packages = {
  name: 'packages',
  setup(build) {
    build.onResolve({ filter: /^[@a-z]/ }, ({ path, kind }) =>
      kind === 'entry-point' || path.startsWith('node:') || BUNDLED.test(path) ? undefined : { path, external: true },
    )
  },
}

/** A module finds workers and assets from where it stands in the package, which is not where its chunk does. */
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

/** Commander is CommonJS, and an ES module has no `require`. It needs child processes only for commands that we lack. */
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
