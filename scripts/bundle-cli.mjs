// Bundles the command line. Loading its several hundred modules one by one would take longer than most commands do.
import { readFile } from 'node:fs/promises'
import { join, posix, relative, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import * as esbuild from 'esbuild'

const SOURCE = fileURLToPath(new URL('../src', import.meta.url))
/** Those that every command loads. Any other comes from node_modules. */
const BUNDLED = /^(?:commander|kysely)$/

export function bundleCli(outdir) {
  return esbuild.build({
    entryPoints: [join(SOURCE, 'cli/main.ts')],
    outdir: join(outdir, 'cli'),
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    logLevel: 'error',
    plugins: [packages, originalPlaces, builtins],
  })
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
const originalPlaces = {
  name: 'original-places',
  setup(build) {
    build.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const place = posix.join('..', relative(SOURCE, path).replaceAll(sep, '/').replace(/\.ts$/, '.js'))
      const own = `new URL(${JSON.stringify(place)}, import.meta.url).href`
      return { contents: (await readFile(path, 'utf8')).replaceAll('import.meta.url', own), loader: 'ts' }
    })
  },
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
