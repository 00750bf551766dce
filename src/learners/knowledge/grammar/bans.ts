// Bans. The verb decides what a name is: `never edit N0` is about a path, and `never run N0` about a command.

import type { ActionPattern, Binding } from '../../../events/bindings.js'
import { pattern } from '../language/lexicon.js'
import { WHOLE_PURPOSE } from './clauses.js'
import { banCode } from './code.js'
import { banNamedCommand, commandNamed, flagsIn, readFlagBan } from './commands.js'
import { type Directive, limited } from './directive.js'
import { filesIn } from './files.js'
import { COMMIT, HANDING_ON, MAIN_BRANCHES, PUSH, readOperations } from './git.js'
import { readMessageBan } from './messages.js'
import type { Name } from './names.js'
import { AND_OR, lookUp, nameIn, namesIn, oneOrMore, RUN, readList, spelled, whole } from './phrases.js'
import { areAlternatives, GIT_SUBCOMMANDS } from './programs.js'
import { isToolName, type Moment, readPlace } from './setting.js'
import { readSteps } from './steps.js'

type PathSubject = keyof Pick<ActionPattern, 'read' | 'change' | 'create' | 'delete' | 'commit'>

const PATH_VERBS: [RegExp, PathSubject][] = [
  [
    /(?:hand[- ])?(?:edit|modif|chang|touch|alter|updat|overwrit|overwritt)(?:e|y|ed|ied|ing|ying|en)?|writ(?:e|ing) (?:to|into)|(?:make )?(?:edits|changes) to/,
    'change',
  ],
  [/(?:delet|remov|renam|mov)(?:e|ed|ing)/, 'delete'],
  [/(?:read|open|access|view)(?:ing)?/, 'read'],
  [/creat(?:e|ing)/, 'create'],
  [/commit(?:ted|ting)?|stag(?:e|ing)|check(?:ed)? in|push/, 'commit'],
]
const PATH_VERB = new RegExp(PATH_VERBS.map(([verb]) => verb.source).join('|'))
const PATH_SUBJECTS = PATH_VERBS.map(([verb, subject]) => [whole(verb), subject] as const)
const PATH_BAN = whole(
  pattern`((?:${PATH_VERB}|print|log|share|expose)(?:${AND_OR}(?:${PATH_VERB}|print|log|share|expose|add|hardcode))*)(?: (.+?))??(?: (?:to|in|into) (?:git|version control|source control|the repo(?:sitory)?))?`,
)
const PRONOUN =
  /^(?:it|them|(?:this|that|these|those)(?: (?:files?|director(?:y|ies)|folders?|commands?|one))?|(?:anything|files) (?:t?here|in it|inside))$/
const SECRETS = /^(?:any |real )?(?:secrets|credentials|api keys)$/
const SECRET_FILES = ['.env', '.env.local', '.env.*.local']

const USE = `${RUN}|add|adding|introduce|leave|write|import|reach for|rely on|include|(?:join|chain) commands with|(?:write|introduce|add) code that (?:uses|requires)|(?:suppress|silence) [a-z ]{1,40} (?:with|using|via)`
const USE_BAN = whole(
  pattern`(?:(${USE})(?: or (?:${USE}))? )?(.+?)(?: ${WHOLE_PURPOSE})?(?: ((?:in|inside|within|under|on|from|at|to|against|outside) (?!N\d+ (?:such as|namely)).+))?`,
)
const NEXT_BAN = new RegExp(
  `(?<!^\\S+|\\b(?:${PATH_VERB.source})),? (?:or|nor) (?=(?:run|use|edit|modify|delete|commit|push|force[- ]push|amend|skip|bypass|create)\\b)`,
)
/** `N0 with a broad pattern` only describes the placeholder in `N0`. */
const PLACEHOLDER_NOTE = /(N\d+) with an? (?:\w+ )?(\w+)$/

const DEPENDENCIES =
  /^(?:add|adding|install|installing|introduce|introducing)(?: or \w+)? (?:(?:any|an?|new|additional|external|third-party) )*(?:dependenc(?:y|ies)|packages?|deps)$/
const ADD_PACKAGE = ['npm install', 'pnpm add', 'yarn add', 'bun add', 'uv add', 'poetry add', 'cargo add', 'go get']
const HOST_TOOLS = /^(?:mcp__\w+|TodoWrite|TaskCreate|WebFetch|WebSearch|NotebookEdit|EnterPlanMode)$/

/** The bindings of a clause that starts with `never`. */
export function readBan(directive: Directive): Binding[] {
  const { core, setting } = directive
  if (setting.unless) return readPrecondition(directive, setting.unless)
  if (setting.before) return readPrecondition(directive, undefined)
  const whole = readMessageBan(directive) ?? readFlagBan(directive)
  if (whole) return whole.map((binding) => limited(binding, setting))
  if (setting.during?.some((moment) => moment !== COMMIT && moment !== PUSH)) return []
  return readList(core.slice('never '.length), (deed) => readDeed(deed, directive), NEXT_BAN)
}

/** A ban on one thing that an agent does. */
function readDeed(deed: string, directive: Directive): Binding[] | undefined {
  const readers = [readPathBan, readOperationBan, readDependencyBan, readUseBan]
  for (const read of readers) {
    const bindings = read(deed, directive)
    if (bindings.length > 0) return bindings
  }
  return undefined
}

function readPathBan(deed: string, { names, topic = '', setting, text }: Directive): Binding[] {
  const [, verbs, object = 'it'] = PATH_BAN.exec(deed) ?? []
  const subjects = (verbs?.split(AND_OR) ?? []).flatMap((verb) => lookUp(PATH_SUBJECTS, verb) ?? [])
  const isCommit = subjects.includes('commit')
  const globs = readList(PRONOUN.test(object) ? topic : object, (member) =>
    isCommit && SECRETS.test(member) ? SECRET_FILES : filesIn(member, names),
  )
  if (subjects.length === 0 || globs.length === 0 || setting.tests === 'spared') return []
  // In an entry about one folder, a path may start there.
  const [entry] = names
  const base =
    entry?.kind === 'path' && entry.text.endsWith('/') && !globs.includes(entry.text) ? entry.text : setting.within?.[0]
  const inBase = base?.endsWith('/')
    ? globs.filter((glob) => /^\w.*\/./.test(glob) && !glob.startsWith(base)).map((glob) => base + glob)
    : []
  const when = Object.fromEntries(subjects.map((subject) => [subject, oneOrMore([...globs, ...inBase])]))
  // A rule for the files that exist leaves room for new ones.
  const sparesNew = when.change && !when.create && /\bexisting\b|migration/.test(spelled(text, names))
  return [limited({ type: 'check', when, ...(sparesNew && { except: { create: '*' } }) }, { asked: setting.asked })]
}

function readOperationBan(deed: string, { names, setting, text }: Directive): Binding[] {
  return readOperations(deed, names).flatMap((operation) => {
    if (typeof operation !== 'string') return limited({ type: 'check', when: operation }, setting)
    if (setting.asked || !HANDING_ON.includes(operation))
      return limited({ type: 'forbid', command: operation }, setting)
    if (/\bdirectly\b/.test(text)) return { type: 'check', when: { run: operation, branch: MAIN_BRANCHES } }
    // Work is handed on sooner or later, so this can only mean that the user decides when. `No commits` describes.
    return /^no /.test(text) ? [] : limited({ type: 'forbid', command: operation }, { ...setting, asked: true })
  })
}

function readDependencyBan(deed: string, { setting }: Directive): Binding[] {
  if (!setting.asked || !DEPENDENCIES.test(deed)) return []
  const except = { run: 'npm install', bare: true }
  return [limited({ type: 'check', when: ADD_PACKAGE, except, asked: ['install', 'dependency', 'package'] }, setting)]
}

function readUseBan(deed: string, directive: Directive): Binding[] {
  const { names, topic = '' } = directive
  const said = deed.replace(PLACEHOLDER_NOTE, (all, name, noun) => (spelled(name, names).includes(noun) ? name : all))
  const [, verb = '', object = '', place = ''] = USE_BAN.exec(said) ?? []
  const [first = ''] = object.split(AND_OR, 1)
  // Without a known verb, the first word may be an unknown one, as in `never mock the clock or N0`.
  if (!verb && first !== object && !nameIn(first, names) && !/^(?:no|avoid) /.test(directive.text)) return []
  let previous: Name | undefined
  return readList(PRONOUN.test(object) ? topic : object, (member) => {
    // In `git checkout, reset or clean`, the program is named once.
    const subcommand = spelled(member, names)
    const isElided = previous?.text.startsWith('git ') && GIT_SUBCOMMANDS.has(subcommand.split(' ')[0] ?? '')
    const name: Name | undefined = isElided ? { kind: 'command', text: `git ${subcommand}` } : nameIn(member, names)
    previous = name
    return banNamed(name, { verb, member, place }, directive)
  })
}

interface Use {
  verb: string
  /** The noun phrase. */
  member: string
  /** What follows the list that it is in. */
  place: string
}

function banNamed(name: Name | undefined, { verb, member, place }: Use, directive: Directive): Binding[] | undefined {
  const { setting, names, instead } = directive
  const ban = (when: string | ActionPattern): Binding[] => (place ? [] : [limited({ type: 'check', when }, setting)])
  if (name?.kind === 'sql') return ban({ sql: name.text })
  if (name?.kind === 'operator') return ban(name.text.includes('>') ? `* ${name.text}` : `* ${name.text} *`)
  if (name?.kind === 'flag') return place ? [] : readFlagBan({ ...directive, core: `never use ${member}` })
  const isTool = name && isToolName(name) && (/^(?:call|invoke)/.test(verb) || /\btool/.test(member))
  if (name && (isTool || HOST_TOOLS.test(name.text))) return ban({ tool: name.text })
  if (!name && /^(?:lazy )?force[- ]push/.test(member)) return readOperationBan(`${member} ${place}`.trim(), directive)
  const isRun = /^(?:run|execut)/.test(verb) || /\b(?:command|cli|binary)/.test(member)
  const command = commandNamed(name, isRun || areAlternatives(name?.text ?? '', instead?.text ?? ''))
  if (command) {
    if (/^(?:add|introduce|leave|write|import|include)/.test(verb)) return []
    return banNamedCommand(command, member, place, directive).map((binding) => limited(binding, setting))
  }
  if (isRun) return undefined
  const where = place ? readPlace(place.replace(/^(?:in|inside|within|under|on|to) /, ''), names) : {}
  const spared = /^outside (?:of )?tests?\b/.test(place) ? { tests: 'spared' as const } : where
  return spared ? banCode(member, { ...setting, ...spared }, directive) : []
}

/** `Never push without running N0` is a step before the push, and `never run N0 without N1` may demand a flag. */
function readPrecondition(directive: Directive, unless: string | undefined): Binding[] {
  const { core, names, setting } = directive
  const deed = core.slice('never '.length)
  const skipped = /^skip(?:ping)? (.+)/.exec(deed)?.[1]
  if (skipped && !unless) return readSteps({ ...directive, core: `run ${skipped}` })
  const named = readList<Moment>(deed.replace(new RegExp(`^(?:${RUN}) `), ''), (member) => {
    const name = nameIn(member, names)
    const command = commandNamed(name)
    return command ? [command] : name && isToolName(name) ? [{ tool: name.text }] : undefined
  })
  const moments = named.length > 0 ? named : readOperations(deed, names)
  if (moments.length === 0) return []
  const flags = unless ? flagsIn(unless, names) : []
  if (flags.length > 0 && namesIn(unless, names).length > 0)
    return moments.flatMap((command) =>
      typeof command === 'string' ? flags.map((flag): Binding => ({ type: 'require', command, flag })) : [],
    )
  const earlier = setting.before?.filter((moment) => typeof moment === 'string') ?? []
  if (!unless)
    return earlier.flatMap((first) =>
      named.flatMap((before) => (typeof before === 'string' ? [{ type: 'order', first, before }] : [])),
    )
  const steps = unless
    .replace(/^(?:first |having )?(?:running|ran|run|calling|doing) /, '')
    .replace(/^updating /, 'update ')
  const verb = steps.startsWith('update ') ? '' : 'run '
  return readSteps({ ...directive, core: verb + steps, setting: { ...setting, unless: undefined, before: moments } })
}
