// What the runs against real hosts and frameworks share. Linux only.
import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'

/** Installs the newest version of each package that the folder lacks. */
export function installMissing(folder, packages) {
  const missing = packages.filter((name) => !existsSync(join(folder, 'node_modules', name)))
  if (missing.length > 0)
    execFileSync('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', ...missing], { stdio: 'inherit' })
}

/** Runs a command where only loopback exists, with no other environment than `env`, and returns its exit code. */
export function runIsolated(command, env, cwd) {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`)
  const isolated = ['-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', 'env', '-i', ...variables, ...command]
  const { status, error } = spawnSync('unshare', isolated, { cwd, stdio: 'inherit' })
  if (error) throw error
  return status ?? 1
}
