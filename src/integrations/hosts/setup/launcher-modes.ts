// The launchers' part in the modes that `HookMode` describes. A shell starts in a tenth of the time that Node takes.

import { READING_TOOLS, REJECTION_WORDS } from '../claude-code.js'
import { LAUNCHER_VARIABLES, SESSION_FILES } from '../hook/session-files.js'

/** In blocks of 512 bytes. A larger file may be known to be too large to read whole. */
const MAX_READ_BLOCKS = 64

/** Lines of shell. They may read the hook's input into `input`, and may end the launcher with `silent`. */
export function shellModes(): string[] {
  const fileOf = (opening: string): string => `$state/${opening}$CLAUDE_CODE_SESSION_ID.`
  const anyOf = (texts: string[]): string => texts.map((text) => `*'${text}'*`).join('|')
  const [recording, noReadRules] = [`"${fileOf(SESSION_FILES.recording)}$$"`, `"${fileOf(SESSION_FILES.noReadRules)}"`]
  const { folder, options } = LAUNCHER_VARIABLES
  return [
    `export ${folder}="$state" ${options}="$4 $5 $6 $7"`,
    '# Nothing that has been learned is worth holding a read of something that is there.',
    'is_plain_read() {',
    `  case $input in ${anyOf(READING_TOOLS.map((tool) => `"PreToolUse","tool_name":"${tool}"`))}) ;; *) return 1 ;; esac`,
    '  case $input in *"$session"*"$cwd"*) ;; *) return 1 ;; esac',
    '  case $input in',
    `  *'"file_path":"'*) target=\${input#*\\"file_path\\":\\"}; target=\${target%%\\"*}`,
    `    [ -f "$target" ] && [ -n "$(find "$target" -type f -size -${MAX_READ_BLOCKS})" ] ;;`,
    `  *'"path":"'*) target=\${input#*\\"path\\":\\"}; [ -e "\${target%%\\"*}" ] ;;`,
    '  esac',
    '}',
    'case $3 in',
    '--check)',
    `  if [ -s ${noReadRules} ] && { IFS= read -r options && read -r session && read -r cwd; } <${noReadRules}; then`,
    `    [ "$options" = "$${options}" ] && input=$(cat) && is_plain_read && silent`,
    '  fi ;;',
    '--background)',
    "  # The session's next hook waits while this file is there.",
    `  trap 'rm -f ${recording}' EXIT`,
    `  true >${recording} ;;`,
    '--rejected)',
    '  # Most batches hold nothing new.',
    `  input=$(cat) && case $input in ${anyOf(REJECTION_WORDS)}) ;; *) silent ;; esac ;;`,
    'esac',
  ]
}

/** Lines of JavaScript. Node has started by now, so nothing is gained by passing an event over. */
export function scriptModes(): string[] {
  return [
    `process.env.${LAUNCHER_VARIABLES.folder} = __dirname`,
    "if (process.argv[4] === '--background') {",
    "  // The session's next hook waits while this file is there.",
    `  const file = __dirname + '/${SESSION_FILES.recording}' + (process.env.CLAUDE_CODE_SESSION_ID || '') + '.' + process.pid`,
    "  try { require('fs').writeFileSync(file, '') } catch {}",
    "  process.on('exit', () => require('fs').rmSync(file, { force: true }))",
    '}',
  ]
}
