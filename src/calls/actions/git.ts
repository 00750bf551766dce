// The branches and files that a Git command works on.

import { hasOption, operandValues, optionValues } from './arguments.js'
import { known } from './expansion.js'
import { type FileUse, patchUses } from './file-change.js'
import type { Program } from './programs.js'
import { onlyLooks } from './read-only.js'

const CREATING_FLAGS = ['-b', '-B', '--create', '--force-create', '--orphan']
/** A path, a commit or a tag, rather than a branch. */
const NO_BRANCH = /^(?:[-.@]|HEAD|origin\/|upstream\/|v?\d+\.\d|[\da-f]{7,40}$)|[~^*]|\/$/
const FILE_NAME = /\.[a-z]\w{0,5}$/i
const SWITCHES =
  /^(?:(?:gh pr|glab mr) checkout|gt (?:create|c|checkout|co|up|down)|git (?:stash branch|rebase \S+ \S+|flow \w+ (?:start|finish))) /

/** The branches that it pushes to or creates, else the current one. One that is not known is undefined. */
export function branchesOf(git: Program, current: string | undefined): (string | undefined)[] {
  const [subcommand, ...rest] = operandValues(git)
  if (subcommand === 'push') return pushedBranches(git, rest.slice(1), current)
  if (subcommand === 'branch' && rest.length > 0 && !onlyLooks(git)) {
    // A rule on the names of new branches says nothing about one that is deleted.
    if (hasOption(git, '--delete', '-D')) return [undefined]
    return [known(hasOption(git, '--move', '-M', '--copy') ? rest.at(-1) : rest[0])]
  }
  const [created] = /^(?:checkout|switch|worktree)$/.test(subcommand ?? '') ? optionValues(git, ...CREATING_FLAGS) : []
  return [created === undefined ? current : known(created)]
}

/** The branch that it makes the current one, if it switches. It is empty if that is not known, or is no branch. */
export function switchOf(git: Program | undefined): string | undefined {
  if (git && switchesOnTheWay(git)) return ''
  if (git?.name !== 'git') return undefined
  const [subcommand, target, ...paths] = operandValues(git)
  const renames = subcommand === 'branch' && hasOption(git, '--move', '-M') && paths.length === 0
  if (renames) return known(target) ?? ''
  if (subcommand !== 'checkout' && subcommand !== 'switch') return undefined
  const [created] = optionValues(git, ...CREATING_FLAGS)
  if (created !== undefined) return known(created) ?? ''
  if (hasOption(git, '--detach')) return ''
  if (target === undefined) return undefined
  // A branch may be named like a file.
  if (subcommand === 'checkout' && restoresFiles(git))
    return git.args.at(-2) === 'checkout' && FILE_NAME.test(target) ? '' : undefined
  if (hasOption(git, '--track')) return known(target.replace(/^[^/]+\//, '')) ?? ''
  return NO_BRANCH.test(target) ? '' : (known(target) ?? '')
}

/** Whether a command other than `git checkout` and `git switch` leaves the checkout on another branch. */
function switchesOnTheWay(program: Program): boolean {
  const words = [program.name, ...operandValues(program)]
  if (program.name === 'gh' && hasOption(program, '--checkout')) return true
  return SWITCHES.test(`${words.slice(0, 4).join(' ')} `)
}

export function gitUses(git: Program, input: string | undefined): FileUse[] {
  const [subcommand, ...paths] = operandValues(git)
  if (onlyLooks(git)) return []
  switch (subcommand) {
    case 'add':
    case 'stage':
    case 'commit':
      return (paths.length === 0 && hasOption(git, '--all', '--update') ? ['.'] : paths)
        .filter((path) => !path.startsWith(':'))
        .map((path) => ({ kind: 'commit', path, recursive: true }))
    case 'rm':
      // With `--cached` the file stays, and only leaves the repository.
      if (hasOption(git, '--cached')) return []
      return paths.map((path) => ({ kind: 'delete', path, recursive: hasOption(git, '-r') }))
    case 'apply':
      return patchUses(input ?? '')
    default:
      return []
  }
}

function pushedBranches(git: Program, refspecs: string[], current: string | undefined): (string | undefined)[] {
  if (refspecs.length === 0) return [hasOption(git, '--tags') ? undefined : current]
  if (refspecs[0] === 'tag') return [undefined]
  return refspecs.map((refspec) => {
    const target = refspec.replace(/^\+/, '').split(':').at(-1) ?? ''
    if (target === 'HEAD' || target === '@') return current
    const branch = target.replace(/^(?:refs\/)?heads\//, '')
    return /^(?:refs\/|v\d+\.\d|$)/.test(branch) ? undefined : known(branch)
  })
}

/** Whether a checkout takes files from elsewhere, without leaving the branch. */
export function restoresFiles(git: Program): boolean {
  const isPath = (operand: string, at: number): boolean => at > 0 || operand.startsWith('.') || FILE_NAME.test(operand)
  return !hasOption(git, ...CREATING_FLAGS) && (hasOption(git, '--') || operandValues(git).slice(1).some(isPath))
}
