import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { TestProject } from 'vitest/node'
import { build } from '../../scripts/build.mjs'

declare module 'vitest' {
  interface ProvidedContext {
    dist: string
  }
}

/** Builds a copy of the package for this run, so that tests of real processes never meet a stale one. */
export default async function setup(project: TestProject) {
  const parent = resolve('.scratch')
  mkdirSync(parent, { recursive: true })
  const copy = mkdtempSync(join(parent, 'package-'))
  copyFileSync('package.json', join(copy, 'package.json'))
  await build(join(copy, 'dist'))
  project.provide('dist', join(copy, 'dist'))
  return () => rmSync(copy, { recursive: true, force: true })
}
