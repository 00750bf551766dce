// The forms of a command that only look.

import { READ_ONLY_GIT_COMMANDS, READ_ONLY_PROGRAMS, SYSTEM_TOOLS } from '../shell/programs.js'
import { hasOption, type Option, operandValues } from './arguments.js'
import { PACKAGE_MANAGER, type Program } from './programs.js'

/** Flags with which a program that otherwise only reads writes too. */
const WRITING_FLAGS = new Map([
  ['sed', ['--in-place']],
  ['awk', ['-i']],
  ['yq', ['--in-place']],
  ['sort', ['--output']],
  ['find', ['-delete', '-exec', '-execdir', '-ok']],
])
const LISTS_TESTS = ['--collect-only', '--listTests']
const LISTING_FLAGS = '--list --contains --no-contains --merged --no-merged --points-at --show-current'.split(' ')
/** Subcommands with subcommands of their own, of which some only look. */
const LOOKS = /^(?:list|ls|show|view|status|get|get-url|diff|checks|inspect|describe|logs|ps|history)$/
const HAS_VERBS =
  /^(?:git (?:stash|worktree|remote|submodule|notes|reflog|config)|gh \w+|(?:docker|podman) (?:compose|image|container|volume|network)|(?:npm|pnpm|yarn|gcloud|kubectl) config)$/

/** It asks for help or a version, and does nothing else. */
export function isHelpRequest(programs: Program[]): boolean {
  const program = programs.at(-1)
  if (!program) return false
  const { name, operands, options } = program
  if (hasOption(program, '--help', '-help', '/?')) return true
  // With a value, `-h` names a host. To the system's tools it asks for readable sizes.
  const isShortHelp = (option: Option): boolean => option.name === '-h' && (option.value ?? option.next) === undefined
  if (options.some(isShortHelp) && !SYSTEM_TOOLS.has(name) && name !== 'shutdown') return true
  // To most programs `-v` means verbose.
  const short = PACKAGE_MANAGER.test(name) || /^(?:git|node|tsc|docker|ruby|php)$/.test(name) ? ['-V', '-v'] : ['-V']
  return hasOption(program, '--version', '-version', ...short) && options.length === 1 && operands.length === 0
}

export function onlyLooks(program: Program): boolean {
  const { name, options } = program
  const [subcommand = '', verb = ''] = operandValues(program)
  const writing = WRITING_FLAGS.get(name)
  if (writing) return !hasOption(program, ...writing)
  if (READ_ONLY_PROGRAMS.has(name)) return true
  if (options.some((option) => /^--dry-?run$/.test(option.name) && !/^(?:none|false)$/.test(option.value ?? '')))
    return true
  if (hasOption(program, ...LISTS_TESTS)) return true
  if (HAS_VERBS.test(`${name} ${subcommand}`) && LOOKS.test(verb)) return true
  return name === 'git' && gitOnlyLooks(program)
}

/** With no arguments it lists, like `git branch`. A rule that names it so is about its other forms. */
export function listsByDefault(program: Program): boolean {
  const { name, operands, options } = program
  const isBare = operands.length === 1 && options.length === 0
  return name === 'git' && isBare && /^(?:branch|tag|remote|config|reflog)$/.test(operands[0]?.value ?? '')
}

function gitOnlyLooks(git: Program): boolean {
  const [subcommand = '', ...rest] = operandValues(git)
  switch (subcommand) {
    case 'branch':
    case 'tag': {
      const changes = hasOption(
        git,
        '--delete',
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
    case 'apply':
      return hasOption(git, '--check', '--stat', '--numstat') && !hasOption(git, '--apply')
    default:
      return READ_ONLY_GIT_COMMANDS.has(subcommand)
  }
}
