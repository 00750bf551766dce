// `npm run test:hosts [-- HOST...]`: installs the real hosts, and runs loop.mjs where only loopback exists. Linux only.
// HARDWON_HOSTS names a folder in which to keep the installs between runs.
import { execFileSync, spawnSync } from 'node:child_process'
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { build } from '../../scripts/build.mjs'
import { HOSTS } from './hosts.mjs'

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(HOSTS)
const scratch = mkdtempSync(join(tmpdir(), 'hardwon-hosts-'))
const installs = resolve(process.env.HARDWON_HOSTS ?? join(scratch, 'hosts'))
try {
  const missing = names
    .map((name) => HOSTS[name].package)
    .filter((name) => !existsSync(join(installs, 'node_modules', name)))
  if (missing.length > 0)
    execFileSync('npm', ['install', '--prefix', installs, '--no-audit', '--no-fund', ...missing], { stdio: 'inherit' })

  const copy = join(scratch, "the user's package")
  mkdirSync(copy)
  copyFileSync('package.json', join(copy, 'package.json'))
  symlinkSync(resolve('node_modules'), join(copy, 'node_modules'))
  await build(join(copy, 'dist'))

  const path = [join(installs, 'node_modules/.bin'), dirname(process.execPath), '/usr/bin', '/bin'].join(':')
  const loop = [process.execPath, resolve('test/hosts/loop.mjs'), scratch, copy, ...names]
  const isolated = ['-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', 'env', '-i', `PATH=${path}`, ...loop]
  const { status, error } = spawnSync('unshare', isolated, { stdio: 'inherit' })
  if (error) throw error
  process.exitCode = status ?? 1
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
