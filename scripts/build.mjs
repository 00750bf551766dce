// Compiles the library module by module, and bundles the command line, the hook and the page. `tsc` adds the type declarations.
import { chmodSync, copyFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import * as esbuild from 'esbuild'
import { bundleCli } from './bundle-cli.mjs'
import { bundleHook } from './hook/bundle.mjs'
import { COPIED, writeNotices } from './notices.mjs'
import { bundlePage } from './page.mjs'

const SOURCE = fileURLToPath(new URL('../src', import.meta.url))
const SKILL = 'integrations/skill/SKILL.md'
/** `init` copies each of these into a host, so it must import nothing of Hardwon's. */
const HOST_MODULES = ['integrations/hosts/opencode/plugin.ts', 'integrations/hosts/pi/extension.ts']

export async function build(outdir) {
  const sources = readdirSync(SOURCE, { recursive: true }).filter(
    (file) => /(?<!\.test|\.d)\.ts$/.test(file) && !/^cli[\\/]/.test(file),
  )
  rmSync(outdir, { recursive: true, force: true })
  const modules = { outbase: SOURCE, outdir: resolve(outdir), format: 'esm', platform: 'node', target: 'node20' }
  await esbuild.build({ ...modules, entryPoints: sources.map((file) => join(SOURCE, file)) })
  await esbuild.build({
    ...modules,
    entryPoints: HOST_MODULES.map((file) => join(SOURCE, file)),
    bundle: true,
    // Their comments would otherwise name paths that depend on where the build was started.
    absWorkingDir: SOURCE,
  })
  await Promise.all([bundleHook(outdir), bundleCli(outdir), bundlePage(join(outdir, 'web'))])
  copyFileSync(join(SOURCE, SKILL), join(outdir, SKILL))
  writeFileSync(join(outdir, 'rules.schema.json'), await rulesSchema())
  writeNotices(join(outdir, 'licences.txt'), COPIED)
  chmodSync(join(outdir, 'cli/bin.cjs'), 0o755)
}

/** The module is bundled and run from memory, since `outdir` may be where its packages cannot be found. */
async function rulesSchema() {
  const entryPoints = [join(SOURCE, 'memory/operations/schemas/rules-file.ts')]
  const { outputFiles } = await esbuild.build({
    entryPoints,
    bundle: true,
    format: 'esm',
    platform: 'node',
    write: false,
  })
  const code = Buffer.from(outputFiles[0].contents).toString('base64')
  return (await import(`data:text/javascript;base64,${code}`)).rulesSchemaText()
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await build(process.argv[2] ?? 'dist')
