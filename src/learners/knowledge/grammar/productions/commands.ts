// Bindings about how commands are run: bans, replacements, required flags and folders.

import type { ActionPattern, Binding } from '../../../../events/bindings.js'
import { pattern } from '../../language/lexicon.js'
import { BRANCHES, readBranches, SKIP_HOOKS } from '../git.js'
import { commandsOf, isRunnable, type Name } from '../names.js'
import { ALWAYS, MANY, namesIn, ONE, oneOrMore, PASS, ROOT, RUN, whole } from '../phrases.js'
import { areAlternatives, firstWord } from '../programs.js'
import { readFolder } from '../setting.js'
import { type Directive, limited } from './directive.js'

const TO = '(?:to|with|on|for|in)'
const COMMANDS = `(?:(?:${RUN}) )?(?<commands>${MANY.source})`
const FLAGS = `(?<flags>${MANY.source})`

const FLAG_BANS = [
  pattern`never ${COMMANDS} with ${FLAGS}`,
  pattern`never (?:${PASS} )?${FLAGS}(?: ${TO} ${COMMANDS}| to (?:skip|bypass) .+)?`,
].map(whole)

const FLAG_DEMANDS = [
  pattern`${ALWAYS}(?:${PASS}|don't forget|remember) ${FLAGS}(?: ${TO} ${COMMANDS})?`,
  pattern`${ALWAYS}${COMMANDS} with ${FLAGS}`,
  pattern`${COMMANDS} (?:always )?(?:needs|requires|(?:must|should|has to) (?:always )?(?:have|get|include|(?:be )?(?:run|called|used) with)) ${FLAGS}`,
  pattern`${FLAGS} is (?:always )?(?:required|mandatory) ${TO} ${COMMANDS}`,
].map(whole)

const PLACE = `(?<place>${ROOT.source}|${ONE.source})`
const FROM = '(?:from(?: within| inside)?|in|inside|at)'
const FOLDER_DEMANDS = [
  pattern`(?=.*\b(?:always|only|must)\b)${ALWAYS}${COMMANDS} (?:only )?${FROM} ${PLACE}`,
  pattern`${ALWAYS}${COMMANDS} ${FROM} ${PLACE},? (?:not|never) (?:${FROM} )?${ROOT}`,
  pattern`${COMMANDS} must (?:always |only )?(?:be )?run ${FROM} ${PLACE}`,
].map(whole)

const NEEDS_OPERAND = whole(pattern`${ALWAYS}(?:pass|give|supply) an? (?:[a-z-]+ ){1,3}to (?<commands>${ONE})`)
const ON_BRANCHES = whole(pattern`(?:on|to|against) (${BRANCHES})`)
const FROM_FOLDER = whole(pattern`${FROM} (.+)`)

/** A ban on what a name runs, with the command to use in its place if there is one. */
export function banCommand(command: string, instead?: string): Binding[] {
  if (!instead) return [{ type: 'forbid', command }]
  const wanted = instead.split(' ')
  const unwanted = command.split(' ')
  const extra = wanted.filter((word) => !unwanted.includes(word) && word !== '--')
  const isExtended = firstWord(command) === firstWord(instead) && unwanted.every((word) => wanted.includes(word))
  if (!isExtended) return [{ type: 'forbid', command, instead }]
  // The right call contains the wrong one, so forbidding would hold both.
  if (extra.every((word) => word.startsWith('-'))) return extra.map((flag) => ({ type: 'require', command, flag }))
  if (!instead.startsWith(`${command} `)) return [{ type: 'forbid', command, instead }]
  return [{ type: 'check', when: { run: command, bare: true }, instead }]
}

/** The one command that a name stands for. A word is a command only if the sentence says so. */
export function commandNamed(name: Name | undefined, isRun = false): string | undefined {
  if (!name || !(isRunnable(name) || (isRun && name.kind === 'word'))) return undefined
  const [command, ...others] = commandsOf(name.text)
  return others.length === 0 && !command?.partial ? command?.text : undefined
}

/**
 * A ban on the command in a noun phrase.
 *
 * @param place What follows the noun phrase, such as `from the root`.
 */
export function banNamedCommand(command: string, phrase: string, place: string, directive: Directive): Binding[] {
  const limits = limitsOf(phrase, place, directive)
  if (!limits) return []
  const instead = replacementFor(command, directive)
  const isBare = /\bbare\b/.test(phrase) && (!instead || firstWord(instead) === firstWord(command))
  if (!isBare && Object.keys(limits).length === 0) return banCommand(command, instead)
  const when = { run: command, ...(isBare && { bare: true }), ...limits }
  return [{ type: 'check', when, ...(instead && instead !== command && { instead }) }]
}

function limitsOf(phrase: string, place: string, { names }: Directive): ActionPattern | undefined {
  if (!place) return /\broot\b/.test(phrase) ? { in: '.' } : {}
  const folder = readFolder(FROM_FOLDER.exec(place)?.[1] ?? '', names)
  if (folder) return { in: folder }
  const branches = ON_BRANCHES.exec(place)?.[1]
  const branch = branches ? readBranches(branches, names) : []
  return branch.length > 0 ? { branch: oneOrMore(branch) } : undefined
}

/** What the sentence offers. A command that must not be run `directly` is also replaced by the file's wrapper for it. */
function replacementFor(command: string, { instead, text, project }: Directive): string | undefined {
  const isRival = areAlternatives(command, instead?.text ?? '')
  const [offered] = instead && (isRunnable(instead) || isRival) ? commandsOf(instead.text) : []
  if (offered || !/\b(?:directly|bare|raw|plain)\b/.test(text)) return offered?.text
  const wrapped = project().commands.find((each) => ` ${each} `.indexOf(` ${command} `) > 0)
  return wrapped?.slice(0, wrapped.indexOf(` ${command}`) + command.length + 1)
}

/** `Never pass N0 to N1`. Returns nothing if the clause is not about flags. */
export function readFlagBan(directive: Directive): Binding[] | undefined {
  const { pairs } = matchFlags(FLAG_BANS, directive) ?? {}
  return pairs?.flatMap(([command, flag]) => banCommand(withFlag(command, flag)))
}

/** `Always pass N0 to N1`, `N0 must be run from N1`. */
export function readCommandDemand(directive: Directive): Binding[] {
  const { core, names, setting } = directive
  const flagged = matchFlags(FLAG_DEMANDS, directive)
  if (flagged) return flagged.pairs.map(([command, flag]) => limited({ type: 'require', command, flag }, setting))
  if (setting.during || !/ (?:from|in|inside|at|to) /.test(core)) return []
  const [needy] = commandsIn(NEEDS_OPERAND.exec(core)?.groups?.commands, directive)
  if (needy) return [{ type: 'check', when: { run: needy, bare: true } }]
  const { commands, place = '' } = FOLDER_DEMANDS.map((each) => each.exec(core)).find(Boolean)?.groups ?? {}
  const folder = readFolder(place, names)
  return folder ? commandsIn(commands, directive).map((command) => requireFolder(command, folder)) : []
}

export function requireFolder(command: string, folder: string): Binding {
  const instead = folder === '.' ? undefined : `cd ${folder} && ${command}`
  return { type: 'check', when: command, except: { in: folder }, ...(instead && { instead }) }
}

/** The flags and variables in a template, if it names nothing else. */
export function flagsIn(template: string | undefined, names: readonly Name[]): string[] {
  const named = namesIn(template, names)
  if (!named.every(({ kind }) => kind === 'flag' || kind === 'variable')) return []
  return named.flatMap(({ kind, text }) =>
    kind === 'variable' ? text.split(' ') : text.replace(/[= ]<.*|=\.{3}$/, ''),
  )
}

/** Each command with each flag, by the first wording that matches. */
function matchFlags(wordings: RegExp[], directive: Directive): { pairs: [string, string][] } | undefined {
  if (!namesIn(directive.core, directive.names).some(({ kind }) => kind === 'flag' || kind === 'variable'))
    return undefined
  for (const wording of wordings) {
    const groups = wording.exec(directive.core)?.groups
    const flags = flagsIn(groups?.flags, directive.names)
    if (flags.length === 0) continue
    const owners = (flag: string): readonly string[] =>
      groups?.commands ? commandsIn(groups.commands, directive) : impliedOwners(flag, directive)
    return { pairs: flags.flatMap((flag) => owners(flag).map((command): [string, string] => [command, flag])) }
  }
  return undefined
}

function impliedOwners(flag: string, { setting, discussed, core }: Directive): readonly string[] {
  if (setting.during) return setting.during.filter((moment) => typeof moment === 'string')
  if (flag === '--no-verify') return SKIP_HOOKS
  // `Use N0` after a command offers an option, and demands nothing.
  return discussed.length === 1 && /^never|\b(?:always|must)\b/.test(core) ? discussed : []
}

function commandsIn(template: string | undefined, { names, core }: Directive): string[] {
  return namesIn(template, names).flatMap(
    (name) => commandNamed(name, /\b(?:run|running|commands?)\b/.test(core)) ?? [],
  )
}

function withFlag(command: string, flag: string): string {
  if (command.includes(flag)) return command
  return flag.startsWith('-') ? `${command} ${flag}` : `${flag} ${command}`
}
