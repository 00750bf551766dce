import { spawnSync } from 'node:child_process'

/** The commit of the product under test, with `-dirty` after it if a tracked file has changed. */
export function productCommit(): string {
  const args = ['describe', '--always', '--dirty', '--abbrev=12', '--exclude=*']
  const { status, stdout } = spawnSync('git', args, { cwd: new URL('..', import.meta.url), encoding: 'utf8' })
  return status === 0 ? stdout.trim() : 'unknown'
}
