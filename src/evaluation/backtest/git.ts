// Reads a checkout's history through git. The repository may be a stranger's, and its configuration can name programs, so
// only plumbing is run, with the file monitor and every transport switched off.

import { execFile } from 'node:child_process'
import { dirname } from 'node:path'

export interface Commit {
  id: string
  /** The author's time, which a rebase keeps, in milliseconds. */
  time: number
  /** It is the oldest that a shallow clone has, so what came before it is not known. */
  isCutOff: boolean
}

/** A file as it was before a commit changed it. */
export interface EarlierFile {
  path: string
  blob: string
}

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024
const OPTIONS = ['--no-pager', '--literal-pathspecs', '-c', 'core.fsmonitor=']
/** A partial clone would otherwise fetch what it lacks, by whatever command its remote names. */
const NO_FETCHING = { GIT_ALLOW_PROTOCOL: '', GIT_NO_LAZY_FETCH: '1', GIT_OPTIONAL_LOCKS: '0' }

/** Every method rejects if git is missing, refuses the repository, or is still running when `signal` aborts. */
export class GitHistory {
  constructor(
    readonly top: string,
    private readonly signal: AbortSignal,
  ) {}

  /** The commits that changed a path, up to `last`, oldest first. */
  async commitsOf(path: string, last = 'HEAD'): Promise<Commit[]> {
    const listed = await this.run([
      'rev-list',
      '--no-show-signature',
      '--encoding=none',
      '--format=:%H %at %P',
      last,
      '--',
      path,
    ])
    const isShallow = String(await this.run(['rev-parse', '--is-shallow-repository'])).trim() !== 'false'
    return [...String(listed).matchAll(/^:(\w+) (\d+) (.*)$/gm)]
      .map(([, id = '', seconds, parents]) => ({ id, time: Number(seconds) * 1000, isCutOff: isShallow && !parents }))
      .reverse()
      .sort((a, b) => a.time - b.time)
  }

  /** The files that a commit changed or removed. */
  async filesBefore(commit: string): Promise<EarlierFile[]> {
    const changes = await this.run([
      'diff-tree',
      '-r',
      '-z',
      '--no-renames',
      '--ignore-submodules',
      '--diff-filter=DMT',
      commit,
    ])
    return [...String(changes).matchAll(/:\d+ \d+ (\w+) \w+ \w\0([^\0]*)\0/g)].map(([, blob = '', path = '']) => ({
      path,
      blob,
    }))
  }

  /** The text of each object, named by its id or as `COMMIT:PATH`. Undefined for one that is not there. */
  async read(names: readonly string[]): Promise<(string | undefined)[]> {
    if (names.some((name) => /[\r\n]/.test(name))) throw new Error('A path with a line break cannot be looked up.')
    const output = await this.run(['cat-file', '--batch'], names.map((name) => `${name}\n`).join(''))
    let next = 0
    return names.map(() => {
      const start = output.indexOf('\n', next) + 1
      const size = /^\w+ \w+ (\d+)\n$/.exec(output.toString('utf8', next, start))?.[1]
      next = size === undefined ? start : start + Number(size) + 1
      return size && output.toString('utf8', start, next - 1)
    })
  }

  private run(args: string[], input = ''): Promise<Buffer> {
    // Inside a git hook, these variables name another repository.
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'))
    const env = { ...Object.fromEntries(inherited), ...NO_FETCHING }
    // Windows looks for a program in the working folder first, so that must not be the checkout.
    const options = { cwd: dirname(process.execPath), env, signal: this.signal, maxBuffer: MAX_OUTPUT_BYTES }
    return new Promise((resolve, reject) => {
      const child = execFile(
        'git',
        ['-C', this.top, ...OPTIONS, ...args],
        { ...options, encoding: 'buffer' },
        (error, output) => (error ? reject(error) : resolve(output)),
      )
      // Git may end before it has read its input, and then its exit status tells how.
      child.stdin?.on('error', () => {}).end(input)
    })
  }
}
