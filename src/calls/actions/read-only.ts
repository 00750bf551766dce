// The forms of a command that only look. Written rules and the failure learner both go by this.

import { type Commands, isAmong, READ_ONLY_GIT_COMMANDS, READ_ONLY_PROGRAMS, SYSTEM_TOOLS } from '../shell/programs.js'
import { hasOption, operandValues, optionValues } from './arguments.js'
import { PACKAGE_MANAGER, type Program, readCommand, withoutVersion } from './programs.js'
import { startedCommands } from './started.js'

/** Flags with which a form that otherwise only reads writes too, or runs something else. */
const WRITING_FLAGS: Record<string, RegExp> = {
  sed: /^--in-place$|^-I$/,
  awk: /^-i$/,
  yq: /^--in-place$/,
  sort: /^--output$/,
  tree: /^-o$/,
  base64: /^(?:-o|--output)$/,
  date: /^(?:-s|--set)$/,
  fd: /^(?:-[xX]|--exec(?:-batch)?)$/,
  find: /^-(?:delete|fprint[f0]?|fls|okdir)$/,
  git: /^--output$/,
  go: /^-[wu]$/,
  curl: /^-[FTOKcDQ]$|^--(?:data|form|json|upload|remote-name|config|cookie-jar|dump-header|quote|trace)/,
}
const LISTS_TESTS = ['--collect-only', '--listTests']
const LISTING_FLAGS = '--list --contains --no-contains --merged --no-merged --points-at --show-current'.split(' ')
/** The subcommands that only look. Each word is followed by a space. */
const LOOKING_SUBCOMMANDS: Commands = {
  git: /^ (?:stash|worktree|remote|submodule|notes|reflog|config|lfs) (?:list|show|status|get|get-url) /,
  'gh, glab': /^ (?:status|search|[\w-]+ (?:list|ls|view|status|get|diff|checks|watch)) /,
  'docker, podman':
    /^(?: (?:compose|image|container|volume|network|context|system|buildx)|-compose)? (?:ps|ls|list|images|inspect|logs|history|diff|top|stats|port|info|df|show|version) /,
  kubectl:
    /^ (?:get|describe|logs|top|events|explain|diff|version|api-resources|auth can-i|rollout (?:status|history)|config (?:view|current-context|get-\w+)) /,
  helm: /^ (?:list|ls|status|get|show|history|search|version|repo list) /,
  'npm, pnpm, yarn': /^ (?:ls|list|view|info|why|explain|outdated|whoami|root|bin|(?:config|pkg) (?:get|list|ls)) /,
  bun: /^ (?:info|why|outdated|pm (?:ls|bin|whoami)) /,
  go: /^ (?:list|doc|env|version|help|mod (?:graph|why)) /,
  cargo: /^ (?:tree|metadata|search|info|version) /,
  'pip, uv, uv pip, uv tool, uv python, poetry, conda, brew, apt':
    /^ (?:list|show|freeze|tree|info|search|outdated|find) /,
  mise: /^ (?:ls|list|current|which|where|tasks (?:ls|info)) /,
  'terraform, tofu': /^ (?:show|output|version|(?:state|workspace) (?:list|show)) /,
  systemctl: /^ (?:status|show|cat|is-\w+|list-[\w-]+) /,
  aws: /^ (?:s3 ls|sts get-caller-identity|[\w-]+ (?:describe|list)-[\w-]+) /,
  'gcloud, az': /^ (?:config get|(?:[a-z-]+ ){1,3}(?:list|describe|show)) /,
}
const READING_CMDLET = /^(?:(?:Get|Select|Measure|Compare|Sort|Resolve)-[A-Z]|Test-Path$|Format-(?:Table|List)$)/
/** Elsewhere, a file named `test` or `diff` is a script of the project. */
const SYSTEM_PATH = /^[^/]*$|^(?:\/|[A-Za-z]:).*\bs?bin\/[^/]+$/
const STARTER = /(?:^|\/)(?:find|xargs)$/
const AWK_EFFECT = /system ?\(|\| ?getline|printf?\b[^;}]{0,200}[>|]/
const GRAPHQL_QUERY = /^query=\s*(?:query\b|\{)/

/** It asks for help or a version, and does nothing else. */
export function isHelpRequest(programs: Program[]): boolean {
  const program = programs.at(-1)
  if (!program) return false
  const { name, operands, options, args } = program
  if (hasOption(program, '--help', '-help', '/?')) return true
  // Before a value, `-h` names a host. Among other flags, or to the system's tools, it asks for readable sizes.
  if (args.at(-1) === '-h' && !SYSTEM_TOOLS.has(name) && name !== 'shutdown') return true
  // To most programs `-v` means verbose.
  const short = PACKAGE_MANAGER.test(name) || /^(?:git|node|tsc|docker|ruby|php)$/.test(name) ? ['-V', '-v'] : ['-V']
  return hasOption(program, '--version', '-version', ...short) && options.length === 1 && operands.length === 0
}

/** Whether a command, with any wrappers, changes nothing. Its redirections are for the caller to judge. */
export function commandOnlyLooks(words: readonly string[]): boolean {
  const { programs } = readCommand(words)
  const program = programs.at(-1)
  if (!program || isHelpRequest(programs)) return true
  if (programs.at(-2)?.interprets) return false
  // What `xargs` adds can change the form, as from `git branch` to `git branch NAME`.
  return programs.slice(0, -1).some(({ name }) => name === 'xargs')
    ? startsOnlyLooks(programs, words)
    : onlyLooks(program)
}

export function onlyLooks(program: Program): boolean {
  const { name, path, options, operands, args } = program
  if (options.some((option) => /^--dry-?run$/.test(option.name) && !/^(?:none|false)$/.test(option.value ?? '')))
    return true
  if (hasOption(program, ...LISTS_TESTS)) return true
  const writing = Object.hasOwn(WRITING_FLAGS, name) ? WRITING_FLAGS[name] : undefined
  if (options.some((option) => writing?.test(option.name)) || !SYSTEM_PATH.test(path)) return false
  switch (name) {
    case 'sed':
      return true
    case 'xargs':
      // With no command it prints its input.
      return operands.length === 0
    case 'awk':
      return !args.some((word) => AWK_EFFECT.test(word))
    case 'uniq':
    case 'xxd':
      // A second operand is the file to write.
      return operands.filter(({ mayBeValue }) => !mayBeValue).length < 2
    case 'find':
      return startsOnlyLooks([program], [path, ...args])
    case 'curl':
      return isGet(program) && optionValues(program, '--output').every((file) => /^(?:-|\/dev\/null)$/.test(file))
    case 'gh':
      return operands[0]?.value === 'api' ? apiOnlyLooks(program) : hasLookingSubcommand(program)
    case 'git':
      return hasLookingSubcommand(program) || gitOnlyLooks(program)
    default:
      return READ_ONLY_PROGRAMS.has(name) || READING_CMDLET.test(name) || hasLookingSubcommand(program)
  }
}

/** With no arguments it lists, like `git branch`. A rule that names it so is about its other forms. */
export function listsByDefault(program: Program): boolean {
  const { name, operands, options } = program
  const isBare = operands.length === 1 && options.length === 0
  return name === 'git' && isBare && /^(?:branch|tag|remote|config|reflog)$/.test(operands[0]?.value ?? '')
}

/** A script that is started is not read, and nor is a command that starts others in its turn. */
function startsOnlyLooks(programs: Program[], words: readonly string[]): boolean {
  return startedCommands({ programs, words: [...words] }).every(
    (started) =>
      typeof started !== 'string' && !started.some((word) => STARTER.test(word)) && commandOnlyLooks(started),
  )
}

function hasLookingSubcommand({ name, operands }: Program): boolean {
  const firstValue = operands.findIndex(({ mayBeValue }, at) => mayBeValue && at > 0)
  const words = operands.slice(0, firstValue < 0 ? undefined : firstValue).map(({ value }) => value)
  return isAmong(LOOKING_SUBCOMMANDS, `${withoutVersion(name)} ${words.join(' ')} `)
}

function isGet(client: Program): boolean {
  return optionValues(client, '--request', '--method').every((method) => /^(?:GET|HEAD)$/i.test(method))
}

/** Fields turn the request into a POST, unless a method is given. GraphQL posts its queries too. */
function apiOnlyLooks(gh: Program): boolean {
  const fields = optionValues(gh, '--field', '--raw-field')
  if (operandValues(gh).includes('graphql'))
    return fields.some((field) => GRAPHQL_QUERY.test(field) && !/\bmutation\b/.test(field))
  return hasOption(gh, '--method') ? isGet(gh) : fields.length === 0 && !hasOption(gh, '--input')
}

function gitOnlyLooks(git: Program): boolean {
  const [subcommand = '', ...rest] = operandValues(git)
  switch (subcommand) {
    case 'branch':
    case 'tag': {
      const changes = hasOption(
        git,
        '--delete',
        '-D',
        '--move',
        '-M',
        '--copy',
        '--force',
        '--annotate',
        '--set-upstream-to',
        '--unset-upstream',
      )
      return !changes && (rest.length === 0 || hasOption(git, ...LISTING_FLAGS))
    }
    case 'config': {
      const changes =
        hasOption(git, '--unset', '--unset-all', '--add', '--edit', '--remove-section') || rest[0] === 'edit'
      return !changes && (hasOption(git, '--list', '--get', '--get-all', '--get-regexp') || rest.length === 1)
    }
    case 'remote':
    case 'reflog':
      return rest.length === 0
    case 'symbolic-ref':
      return rest.length === 1 && !hasOption(git, '-d', '--delete')
    case 'apply':
      return hasOption(git, '--check', '--stat', '--numstat') && !hasOption(git, '--apply')
    default:
      return READ_ONLY_GIT_COMMANDS.has(subcommand)
  }
}
