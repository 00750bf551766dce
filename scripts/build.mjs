// Compiles src/ to JavaScript, and bundles web/. `tsc` adds the type declarations.
import { chmodSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import * as esbuild from 'esbuild'
import { bundleHook } from './hook/bundle.mjs'
import { bundlePage } from './page.mjs'

const SOURCE = fileURLToPath(new URL('../src', import.meta.url))

export async function build(outdir) {
  const sources = readdirSync(SOURCE, { recursive: true }).filter((file) => /(?<!\.test|\.d)\.ts$/.test(file))
  rmSync(outdir, { recursive: true, force: true })
  await esbuild.build({
    entryPoints: sources.map((file) => join(SOURCE, file)),
    outbase: SOURCE,
    outdir,
    format: 'esm',
    platform: 'node',
    target: 'node20',
  })
  await bundleHook(outdir)
  await bundlePage(join(outdir, 'web'))
  for (const bin of ['cli/bin.js', 'cli/bin.cjs']) chmodSync(join(outdir, bin), 0o755)
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await build(process.argv[2] ?? 'dist')
