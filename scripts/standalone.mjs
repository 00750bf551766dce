// Bundles a build's command line and hook with their packages, into a folder that needs no install. It is kept small, since
// Codex hashes a plugin's whole folder before each hook.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import * as esbuild from 'esbuild'
import { COPIED, writeNotices } from './notices.mjs'

const ROOT = fileURLToPath(new URL('..', import.meta.url))
const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
/** These are bundles already, or are read as files. */
const AS_THEY_ARE = [
  ...['cli/bin.cjs', 'cli/main.cjs', 'cli/warning.cjs', 'hook.bundle.js', 'web', 'integrations/skill/SKILL.md'],
  ...['integrations/hosts/opencode/plugin.js', 'integrations/hosts/pi/extension.js'],
]
const WORKERS = ['learners/knowledge/intake/worker.js', 'sql/sqlite/child.js', 'sql/sqlite/watchdog.js']
/** Bundled CommonJS packages still require built-in modules. */
const REQUIRE = "import { createRequire as requireAt } from 'node:module'; const require = requireAt(import.meta.url);"

export async function buildStandalone(dist, outdir) {
  const hook = readFileSync(join(dist, 'hook.bundle.js'), 'utf8')
  const forHook = Object.keys(manifest.dependencies).filter((name) => hook.includes(`("${name}")`))
  const parts = readdirSync(join(dist, 'cli/parts')).filter((file) => !file.startsWith('chunk-'))
  const modules = [...WORKERS, ...parts.map((file) => `cli/parts/${file}`)]
  const { metafile } = await esbuild.build({
    entryPoints: [
      ...modules.map((file) => ({ in: resolve(dist, file), out: `dist/${file.replace(/\.js$/, '')}` })),
      ...forHook.map((name) => ({ in: name, out: `node_modules/${name}/index` })),
    ],
    absWorkingDir: ROOT,
    outdir: resolve(outdir),
    // Parts find the files above by their own place, so their chunks lie beside them.
    chunkNames: 'dist/cli/parts/[hash]',
    external: Object.keys({ ...manifest.optionalDependencies, ...manifest.peerDependencies }),
    mainFields: ['module', 'main'],
    banner: { js: REQUIRE },
    ...{ bundle: true, splitting: true, format: 'esm', platform: 'node', minifyWhitespace: true, minifySyntax: true },
    ...{ metafile: true, legalComments: 'none', logLevel: 'error' },
  })
  for (const file of AS_THEY_ARE) cpSync(join(dist, file), join(outdir, 'dist', file), { recursive: true })
  const { name, version, license, type } = manifest
  writeFileSync(join(outdir, 'package.json'), JSON.stringify({ name, version, license, type, private: true }))
  for (const each of forHook)
    writeFileSync(join(outdir, 'node_modules', each, 'package.json'), JSON.stringify({ type }))
  cpSync(join(ROOT, 'LICENSE'), join(outdir, 'LICENSE'))
  const bundled = Object.keys(metafile.inputs).flatMap(
    (path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
  )
  writeNotices(join(outdir, 'dist/licences.txt'), [...new Set([...COPIED, ...bundled])].sort())
}
