// `npm run test:hosts [-- HOST...]`: installs the real hosts, and runs loop.mjs where only loopback exists. Linux only.
// HARDWON_HOSTS names a folder in which to keep the installs between runs, and SCENARIO picks scenarios by a pattern.
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { build } from '../../scripts/build.mjs'
import { buildPlugins } from '../../scripts/plugins.mjs'
import { installMissing, runIsolated } from '../support/isolated.mjs'
import { HOSTS } from './hosts.mjs'

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(HOSTS)
const scratch = mkdtempSync(join(tmpdir(), 'hardwon-hosts-'))
const installs = resolve(process.env.HARDWON_HOSTS ?? join(scratch, 'hosts'))
try {
  installMissing(
    installs,
    names.map((name) => HOSTS[name].package),
  )

  const copy = join(scratch, "the user's package")
  mkdirSync(copy)
  copyFileSync('package.json', join(copy, 'package.json'))
  symlinkSync(resolve('node_modules'), join(copy, 'node_modules'))
  await build(join(copy, 'dist'))
  await buildPlugins(join(copy, 'dist'), join(copy, 'plugins'))

  const path = [join(installs, 'node_modules/.bin'), dirname(process.execPath), '/usr/bin', '/bin'].join(':')
  const loop = [process.execPath, resolve('test/hosts/loop.mjs'), scratch, copy, ...names]
  process.exitCode = runIsolated(loop, { PATH: path, TMPDIR: scratch, SCENARIO: process.env.SCENARIO ?? '' })
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
