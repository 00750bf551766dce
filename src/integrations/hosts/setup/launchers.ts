import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { inSingleQuotes } from '../../../calls/shell/quote.js'
import { SESSION_FILES } from '../hook/session-files.js'
import { SESSION_END, START_EVENTS, warningFields } from '../hook/warning.js'
import type { Host } from '../host.js'
import { LAUNCHER_FOLDER } from '../host-settings.js'
import { HOSTS } from '../index.js'
import { scriptModes, shellModes } from './launcher-modes.js'

/** The programs that a hook needs, where they are on this machine. */
export interface Programs {
  node: string
  bin: string
}

/** Beside the launchers: the sessions that they have warned, one a line. */
const WARNED_FILE = 'warned'

const REINSTALL = 'Install Hardwon with the Node that you use now, then run `hardwon init`.'
/** Where a launcher puts the cause into a warning. */
const CAUSE = '@cause@'
const CAUSES = {
  bin: 'Hardwon is no longer where its hooks were set up to find it, as can happen when Node is upgraded.',
  node: 'Node is no longer where the hooks were set up to find it, and is not on PATH.',
  start: 'Node cannot start Hardwon: one of them is damaged, or that Node is too old.',
}
const WITH_OWN_WARNING = HOSTS.filter(({ warning }) => warning)
const WITH_WARNING_EVENTS = HOSTS.filter(({ warnsAt }) => warnsAt)

export function currentPrograms(): Programs {
  return { node: process.execPath, bin: fileURLToPath(new URL('../../../cli/bin.cjs', import.meta.url)) }
}

export function launcherFolder(home: string): string {
  return join(home, LAUNCHER_FOLDER)
}

/** The files that running launchers have left beside themselves. */
export function launcherTraces(home: string): string[] {
  const folder = launcherFolder(home)
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name === WARNED_FILE || Object.values(SESSION_FILES).some((opening) => name.startsWith(opening)))
    .map((name) => join(folder, name))
}

/**
 * The two small files that know where Node and Hardwon are. Only they change when either moves, so the hosts'
 * settings stay the same, and so does the trust that the user has given them. `doctor` compares the installed files
 * with this text, so any change to it asks users to run `init` again.
 */
export function launchers(home: string, { node, bin }: Programs): { file: string; text: string }[] {
  const shell = shellLauncher([
    '# Written by `hardwon init`. Starts a hook, with the Node and the Hardwon on PATH if these have moved.',
    `node=${inSingleQuotes(node)}`,
    `bin=${inSingleQuotes(bin)}`,
    '[ -x "$node" ] || node=node',
    `state=\${0%/*}`,
  ])
  const script = [
    '// Written by `hardwon init`. Starts a hook from `node -e`.',
    `const bin = ${JSON.stringify(bin)}`,
    'process.argv.splice(1, 0, bin)',
    ...scriptModes(),
    'try {',
    '  require(bin)',
    '} catch (error) {',
    "  if (process.argv[2] !== 'hook') throw error",
    ...scriptWarning().map((line) => `  ${line}`),
    '}',
  ]
  return [
    { file: join(launcherFolder(home), 'launch'), text: shell },
    { file: join(launcherFolder(home), 'launch.cjs'), text: `${script.join('\n')}\n` },
  ]
}

/** `opening` has the lines that set `node`, `bin`, and `state`, a folder that it may write to. */
export function shellLauncher(opening: readonly string[]): string {
  const lines = [
    ...opening,
    '# Node parses extra certificates as it starts, and only a remote store needs them.',
    'case "$HARDWON_STORE $*" in *://*) ;; *) unset NODE_EXTRA_CA_CERTS ;; esac',
    "# The project's own options, such as a preloaded module or a debugger, are not meant for a hook.",
    'unset NODE_OPTIONS',
    "silent() { echo '{}'; exit; }",
    'input=',
    ...shellModes(),
    'run() { if [ -f "$bin" ]; then "$node" "$bin" "$@"; else hardwon "$@"; fi; }',
    `if [ -n "$input" ]; then printf '%s' "$input" | run "$@"; else run "$@"; fi && exit`,
    "# The skill's commands fail as any command does.",
    'status=$?; [ "$1" = hook ] || exit $status',
    ...shellWarning(),
  ]
  return `${lines.join('\n')}\n`
}

/** Tells the person, once a session, that no hook could start. It uses only the shell's built-in commands. */
function shellWarning(): string[] {
  const say = (host?: Host): string =>
    `printf '%s\\n' ${warningJson(host).split(CAUSE).map(inSingleQuotes).join('"$cause"')}`
  const anyOf = (events: string[] = []): string => events.map((event) => `*'"${event}"'*`).join('|')
  return [
    '# No hook could start. The call runs, and the person is told once a session.',
    `cause=${inSingleQuotes(CAUSES.start)}`,
    `[ -f "$bin" ] || cause=${inSingleQuotes(CAUSES.bin)}`,
    `command -v "$node" >/dev/null || cause=${inSingleQuotes(CAUSES.node)}`,
    'host=$2 key=session_id',
    'while IFS= read -r line || [ -n "$line" ]; do input=$input$line; done',
    `case $input in *'"cursor_version"'*) host=cursor ;; esac`,
    `case $input in *'"conversation_id"'*) key=conversation_id ;; esac`,
    `case $input in ${anyOf([SESSION_END])}) silent ;; *"\\"$key\\""*) ;; *) silent ;; esac`,
    ...WITH_WARNING_EVENTS.map(
      ({ name, warnsAt }) => `[ "$host" != ${name} ] || case $input in ${anyOf(warnsAt)}) ;; *) silent ;; esac`,
    ),
    '# Cutting a long text by pattern takes quadratic time, and the session is named near the start.',
    `session=$(printf '%.4096s' "$input")`,
    `session=\${session#*"\\"$key\\""*\\"}`,
    `session=\${session%%\\"*}`,
    `warned=$state/${WARNED_FILE}`,
    '[ -f "$warned" ] && while IFS= read -r line; do [ "$line" = "$session" ] && silent; done <"$warned"',
    `printf '%s\\n' "$session" >>"$warned" || case $input in ${anyOf(START_EVENTS)}) ;; *) silent ;; esac`,
    'case $host in',
    ...WITH_OWN_WARNING.map((host) => `  ${host.name}) ${say(host)} ;;`),
    `  *) ${say()} ;;`,
    'esac',
  ]
}

/** The same for Node. If it throws, the installed command answers with no opinion. */
function scriptWarning(): string[] {
  const json = JSON.stringify
  const answers = {
    ...Object.fromEntries(WITH_OWN_WARNING.map((host) => [host.name, warningJson(host)])),
    other: warningJson(),
  }
  const eventTests = WITH_WARNING_EVENTS.map(
    ({ name, warnsAt }) => `host === '${name}' ? ${json(warnsAt)}.includes(event) : `,
  )
  return [
    '// No hook could start. The call runs, and the person is told once a session.',
    "const fs = require('fs')",
    "const payload = JSON.parse(fs.readFileSync(0, 'utf8').trim())",
    "const host = payload.cursor_version ? 'cursor' : process.argv[3]",
    'const session = payload.conversation_id || payload.session_id',
    'const event = payload.hook_event_name',
    `const warned = __dirname + '/${WARNED_FILE}'`,
    `const isHeard = ${eventTests.join('')}event !== ${json(SESSION_END)}`,
    "const isNew = session && !(fs.existsSync(warned) && fs.readFileSync(warned, 'utf8').split('\\n').includes(session))",
    "if (isHeard && isNew) fs.appendFileSync(warned, session + '\\n')",
    `const answers = ${json(answers)}`,
    `const cause = fs.existsSync(bin) ? ${json(CAUSES.start)} : ${json(CAUSES.bin)}`,
    `console.log(isHeard && isNew ? (answers[host] || answers.other).split(${json(CAUSE)}).join(cause) : '{}')`,
  ]
}

function warningJson(host?: Host): string {
  return JSON.stringify(warningFields(host, CAUSE, REINSTALL))
}
