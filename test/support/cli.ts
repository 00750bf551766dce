import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { inject } from 'vitest'
import { scratch } from './memory.js'

/** The package as this test run built it. */
export const built = (file: string) => join(inject('dist'), file)

interface RunOptions {
  input?: string | Buffer
  cwd?: string
  env?: Record<string, string>
}

/** The command line, for a user with an empty home folder of their own. */
export function cliUser() {
  const home = scratch()
  const run = (args: string[], { input = '', cwd = home, env = {} }: RunOptions = {}) =>
    new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
      const options = { cwd, env: { PATH: process.env.PATH, HOME: home, ...env }, maxBuffer: 2 ** 26 }
      const child = execFile(process.execPath, [built('cli/bin.cjs'), ...args], options, (_error, stdout, stderr) =>
        resolve({ code: child.exitCode ?? -1, stdout, stderr }),
      )
      child.stdin?.on('error', () => {}).end(input)
    })
  const json = async (args: string[], options?: RunOptions) => {
    const { stdout, stderr } = await run(['--json', ...args], options)
    if (!stdout) throw new Error(stderr)
    return JSON.parse(stdout)
  }
  return { home, store: join(home, '.local/share/hardwon/memory.db'), run, json }
}
