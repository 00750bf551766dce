// Bundles the review page into the files that src/server/page.ts serves.
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import * as esbuild from 'esbuild'
import { writeNotices } from './notices.mjs'

const ROOT = fileURLToPath(new URL('..', import.meta.url))
/** The packages whose code or font is copied into the page, and whose licences must go with it. */
const BUNDLED = ['preact', '@preact/signals', '@preact/signals-core', '@fontsource-variable/inter']

export async function bundlePage(outdir) {
  await esbuild.build({
    absWorkingDir: join(ROOT, 'web'),
    entryPoints: ['index.html', 'icon.svg', 'main.tsx', 'styles/style.css'],
    loader: { '.html': 'copy', '.svg': 'copy', '.woff2': 'file' },
    entryNames: '[name]',
    assetNames: '[name]',
    outdir: resolve(outdir),
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
  })
  writeNotices(join(outdir, 'licences.txt'), BUNDLED)
}
