// Compiles the library module by module, and bundles the command line, the hook and the page. `tsc` adds the type declarations.
import { chmodSync, copyFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import * as esbuild from 'esbuild'
import { bundleCli } from './bundle-cli.mjs'
import { bundleHook, HAS_ADDON } from './hook/bundle.mjs'
import { writeNotices } from './notices.mjs'
import { bundlePage } from './page.mjs'

const SOURCE = fileURLToPath(new URL('../src', import.meta.url))
const SKILL = 'integrations/skill/SKILL.md'
/** The packages that the bundles of the hook and the command line hold copies of. */
const COPIED = [
  '@exodus/bytes',
  'ansi-regex',
  ...(HAS_ADDON ? ['better-sqlite3'] : []),
  'commander',
  'emoji-regex',
  'get-east-asian-width',
  'kysely',
  'lru-cache',
  'string-width',
  'strip-ansi',
  'unbash',
]

export async function build(outdir) {
  const sources = readdirSync(SOURCE, { recursive: true }).filter(
    (file) => /(?<!\.test|\.d)\.ts$/.test(file) && !/^cli[\\/]/.test(file),
  )
  rmSync(outdir, { recursive: true, force: true })
  await esbuild.build({
    entryPoints: sources.map((file) => join(SOURCE, file)),
    outbase: SOURCE,
    outdir,
    format: 'esm',
    platform: 'node',
    target: 'node20',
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
