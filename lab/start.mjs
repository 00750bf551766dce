// Bundles the lab with the product's source, and runs it.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { build } from 'esbuild'

// Inside the package, so that the bundle finds its dependencies.
const scratch = fileURLToPath(new URL('../.scratch', import.meta.url))
mkdirSync(scratch, { recursive: true })
const folder = mkdtempSync(join(scratch, 'lab-'))
const outfile = join(folder, 'main.mjs')
try {
  const entryPoints = [fileURLToPath(new URL('main.ts', import.meta.url))]
  await build({ entryPoints, outfile, bundle: true, packages: 'external', format: 'esm', platform: 'node' })
  const { main } = await import(pathToFileURL(outfile))
  rmSync(folder, { recursive: true })
  process.exitCode = await main(process.argv.slice(2))
} finally {
  rmSync(folder, { recursive: true, force: true })
}
