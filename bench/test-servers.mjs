import { fileURLToPath, pathToFileURL } from 'node:url'
import * as esbuild from 'esbuild'

/** The tests' way of starting `postgres` or `mongodb`, compiled for plain Node. */
export async function testServer(name) {
  const entry = fileURLToPath(new URL(`../test/support/${name}.ts`, import.meta.url))
  const outfile = fileURLToPath(new URL(`../.scratch/bench-${name}.mjs`, import.meta.url))
  await esbuild.build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
  })
  return import(pathToFileURL(outfile))
}
