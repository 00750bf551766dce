import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { LAUNCHER_FOLDER } from '../own-command.js'

/** The programs that a hook needs, where they are on this machine. */
export interface Programs {
  node: string
  bin: string
}

export function currentPrograms(): Programs {
  return { node: process.execPath, bin: fileURLToPath(new URL('../../cli/bin.cjs', import.meta.url)) }
}

export function launcherFolder(home: string): string {
  return join(home, LAUNCHER_FOLDER)
}

/**
 * The two small files that know where Node and Hardwon are. Only they change when either moves, so the hosts'
 * settings stay the same, and so does the trust that the user has given them.
 */
export function launchers(home: string, { node, bin }: Programs): { file: string; text: string }[] {
  const shell = [
    '# Written by `hardwon init`. Starts a hook, with the Node and the Hardwon on PATH if these have moved.',
    `node=${quoted(node)}`,
    `bin=${quoted(bin)}`,
    '[ -x "$node" ] || node=node',
    '# Node parses extra certificates as it starts, and only a remote store needs them.',
    'case "$HARDWON_STORE $*" in *://*) ;; *) unset NODE_EXTRA_CA_CERTS ;; esac',
    "# The project's own options, such as a preloaded module or a debugger, are not meant for a hook.",
    'unset NODE_OPTIONS',
    '[ -f "$bin" ] && exec "$node" "$bin" "$@"',
    'exec hardwon "$@"',
  ]
  const script = [
    '// Written by `hardwon init`. Starts a hook from `node -e`.',
    `const bin = ${JSON.stringify(bin)}`,
    'process.argv.splice(1, 0, bin)',
    'require(bin)',
  ]
  return [
    { file: join(launcherFolder(home), 'launch'), text: `${shell.join('\n')}\n` },
    { file: join(launcherFolder(home), 'launch.cjs'), text: `${script.join('\n')}\n` },
  ]
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`
}
