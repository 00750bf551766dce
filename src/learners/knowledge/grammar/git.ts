// Git's operations and branches, as people name them in plain English.

import type { ActionPattern } from '../../../events/bindings.js'
import { pattern } from '../language/lexicon.js'
import type { Name } from './names.js'
import { AND_OR, lookUp, namesIn, oneOrMore, readList, spelled, whole } from './phrases.js'

export const COMMIT = 'git commit'
export const PUSH = 'git push'
export const OPEN_PR = 'gh pr create'
export const HANDING_ON: readonly unknown[] = [COMMIT, PUSH, OPEN_PR]
export const NEW_BRANCH = ['git checkout -b', 'git switch -c']
export const SKIP_HOOKS = ['git commit --no-verify', 'git push --no-verify']
export const MAIN_BRANCHES = ['main', 'master']

const DESTRUCTIVE = ['git reset --hard', 'git clean --force', 'git push --force']
const SOME = '(?:(?:an?|the|any|your|my|our|every|each|single|new|all|git|direct) )*'
const CREATE = '(?:perform|creat|mak|open|rais|submitt?|send|fil|request)(?:e|ing)?'
const WORK = pattern`(?: (?:up )?${SOME}(?:code(?: changes)?|changes?|work|anything|commits?|files?|it))?`
const REMOTE = '(?: to (?:the )?(?:github|origin|remote(?: repository)?|git|version control|repo|repository))?'
export const PULL_REQUEST = 'prs?|pull requests?'

const OPERATIONS = (
  [
    [pattern`force[- ]?push(?:ing|es)?${WORK}${REMOTE}`, ['git push --force']],
    [
      pattern`force[- ]add(?:ing)?(?: ${SOME}(?:(?:git)?ignored )?files(?: that \.gitignore \w+)?)?`,
      ['git add --force'],
    ],
    [
      pattern`(?:auto-?)?commit(?:ting|s)?${WORK}${REMOTE}|(?:${CREATE} )?${SOME}commits?|(?:(?:it|they|code) (?:is|are|can be)|being) committed`,
      [COMMIT],
    ],
    [pattern`${SOME}(?:auto-?)?push(?:ing|es)?${WORK}${REMOTE}`, [PUSH]],
    [
      pattern`(?:(?:${CREATE}|push(?:ing)?) )?(?:or updat(?:e|ing) )?${SOME}${PULL_REQUEST}(?: submission| creation| for review)?`,
      [OPEN_PR],
    ],
    [pattern`merg(?:e|ing) ${SOME}(?:own )?${PULL_REQUEST}`, ['gh pr merge']],
    [pattern`amend(?:ing)?(?: ${SOME}(?:existing )?commits?)?`, ['git commit --amend']],
    [pattern`(?:(?:run|use|running|using) )?(?:any )?destructive git (?:commands|operations)`, DESTRUCTIVE],
    [pattern`pull(?:ing)?`, ['git pull']],
    [pattern`(?:switch|chang)(?:e|ing)? branch(?:es)?`, ['git switch', 'git checkout -b']],
    [pattern`publish(?:ing)?(?: ${SOME}packages?)? to (?:the )?npm(?: registry)?`, ['npm publish']],
    [pattern`rebas(?:e|ing)`, ['git rebase']],
    [pattern`stash(?:ing)?${WORK}`, ['git stash']],
    [pattern`(?:${CREATE}|push(?:ing)?) ${SOME}(?:release )?tags?`, ['git tag']],
    [pattern`${CREATE} ${SOME}branch(?:es)?`, NEW_BRANCH],
    [
      pattern`(?:skip|skipping|bypass|bypassing) ${SOME}(?:pre-commit |commit )?hooks?(?: (?:with|using|via|such as|namely) --no-verify)?`,
      SKIP_HOOKS,
    ],
    [pattern`(?:chang|modify|updat|edit)(?:e|ing)? ${SOME}config`, ['git config']],
  ] as [RegExp, string[]][]
).map(([wording, commands]) => [whole(wording), commands] as const)

const BRANCH = pattern`(?:(?:the|an?|origin|protected) )*(?:main|master|develop|development|dev|trunk|production|prod|staging|release|stable|default(?= branch)
  |(?:protected|shared)(?= branch)|N\d+)(?: branch(?:es)?)?`
export const BRANCHES = pattern`${BRANCH}(?:${AND_OR}${BRANCH})*`
const ON_BRANCHES = whole(pattern`(.+?)(?: (?:to|on|onto|into|against)|(?<=force[- ]push)) (${BRANCHES})`)

/** The commands that one operation stands for. */
export function operationCommands(member: string, names: readonly Name[]): string[] | undefined {
  return lookUp(OPERATIONS, spelled(member, names))
}

/** The operations of a phrase such as `commit or push to main`. */
export function readOperations(phrase: string, names: readonly Name[]): (string | ActionPattern)[] {
  const [, operations = phrase, place] = (phrase.startsWith('publish') ? undefined : ON_BRANCHES.exec(phrase)) ?? []
  const branches = place ? readBranches(place, names) : undefined
  if (branches?.length === 0) return []
  const read = (member: string): string[] | undefined => {
    if (branches && /^(?:work|working|develop|make changes)$/.test(member)) return [COMMIT]
    const command = spelled(member, names).replace(/^(?:run|use) /, '')
    if (/^git [a-z]+(?: -\S+)*$/.test(command)) return branches && [command]
    return operationCommands(member, names)
  }
  // After another verb, `commits` is only one of its objects.
  const commands = read(operations.split(AND_OR, 1)[0] ?? '') ? readList(operations, read) : []
  if (!branches) return commands
  const run = commands.filter((command) => command.startsWith('git '))
  // A pull request is opened from the current branch, and the one that the phrase names is its base.
  const bases = commands.includes(OPEN_PR) && / against /.test(phrase) ? branches : []
  const opened = bases.map((base) => ({ run: `${OPEN_PR} --base ${base}` }))
  return run.length > 0 ? [{ run: oneOrMore(run), branch: oneOrMore(branches) }, ...opened] : opened
}

/** The branches that a match of `BRANCHES` names. There are none if a name is not like a branch's. */
export function readBranches(phrase: string, names: readonly Name[]): string[] {
  const branches = phrase.split(AND_OR).flatMap((member) => {
    const [name] = namesIn(member, names)
    if (name) return name.text.replace(/^origin\//, '')
    const word =
      member
        .replace(/ branch(?:es)?$/, '')
        .split(' ')
        .at(-1) ?? ''
    return /^(?:default|protected|shared)$/.test(word) ? MAIN_BRANCHES : word
  })
  return branches.every((branch) => /^(?!origin$|upstream$)[\w*/-]+$/.test(branch)) ? branches : []
}
