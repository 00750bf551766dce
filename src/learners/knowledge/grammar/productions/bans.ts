// Bans. The verb decides what a name is: `never edit N0` is about a path, and `never run N0` about a command.

import { type ActionPattern, type Binding, FINISH } from '../../../../events/bindings.js'
import { pattern } from '../../language/lexicon.js'
import { WHOLE_PURPOSE } from '../clauses.js'
import { COMMIT, HANDING_ON, MAIN_BRANCHES, PUSH, readOperations } from '../git.js'
import type { Name } from '../names.js'
import { AND_OR, nameIn, namesIn, PRONOUN, RUN, readList, spelled, whole } from '../phrases.js'
import { areAlternatives, GIT_SUBCOMMANDS } from '../programs.js'
import { isToolName, type Moment, readMoments, readPlace } from '../setting.js'
import { banCode, banImport } from './code.js'
import { banNamedCommand, commandNamed, flagsIn, readFlagBan } from './commands.js'
import { type Directive, isRemark, limited } from './directive.js'
import { readMessageBan } from './messages.js'
import { PATH_VERB, readPathBan } from './paths.js'
import { readSteps } from './steps.js'

const USE = pattern`(?:write|introduce|add) code that (?:uses|requires)|(?:suppress|silence) [a-z ]{1,40} (?:with|using|via)|(?:join|chain) commands with
  |${RUN}|executed|used|called|access|install|pull in|depend on|add|adding|introduce|leave|write|import|reach for|rely on|include`
const USE_BAN = whole(
  pattern`(?:(${USE})(?: or (?:${USE}))? )?(.+?)(?: ${WHOLE_PURPOSE})?(?: ((?:in|inside|within|under|on|from|at|to|against|outside) (?!N\d+ (?:such as|namely)).+))?`,
)
const NEXT_BAN = new RegExp(
  `(?<!^\\S+|\\b(?:${PATH_VERB.source}),?),? (?:or|nor) (?=(?:run|use|edit|modify|delete|commit|push|force[- ]push|amend|skip|bypass|create)\\b)`,
)
/** `N0 with a broad pattern` only describes the placeholder in `N0`. */
const PLACEHOLDER_NOTE = /(N\d+) with an? (?:\w+ )?(\w+)$/
/** `run the whole test suite with N0` */
const RUN_WITH = /^(run|running) ((?:[a-z-]+ ){1,6})(?:with|via|using) (N\d+)$/

const DEPENDENCIES =
  /^(?:(?:add|adding|install|installing|introduce|introducing)(?: or \w+)? |(?=new ))(?:(?:any|an?|new|additional|external|third-party) )*(?:dependenc(?:y|ies)|packages?|deps)$/
const ADD_PACKAGE = ['npm install', 'pnpm add', 'yarn add', 'bun add', 'uv add', 'poetry add', 'cargo add', 'go get']
const HOST_TOOLS = /^(?:mcp__\w+|TodoWrite|TaskCreate|WebFetch|WebSearch|NotebookEdit|EnterPlanMode)$/

/** The bindings of a clause that starts with `never`. */
export function readBan(directive: Directive): Binding[] {
  const { core, setting } = directive
  if (setting.unless) return readPrecondition(directive, setting.unless)
  if (setting.before && !setting.asked) return readTimedBan(directive)
  // `Do not run N0 after making changes` is about doing it unprompted.
  if (setting.changes?.length === 0 && !setting.working && !setting.asked && core.startsWith('never run '))
    return readBan({ ...directive, setting: { ...setting, asked: true } })
  const bindings = readMessageBan(directive) ?? readFlagBan(directive)
  if (bindings) return bindings.map((binding) => limited(binding, setting))
  if (setting.during?.some((moment) => moment !== COMMIT && moment !== PUSH)) return []
  return readList(core.slice('never '.length), (deed) => readDeed(deed, directive), NEXT_BAN)
}

/** Under `Before committing`, a ban on files, code or git holds from the start. One on another command may not. */
function readTimedBan(directive: Directive): Binding[] {
  const { core, text, setting } = directive
  if (/\b(?:before|prior to)\b/.test(text) || /^never skip (?!.*hooks)/.test(core))
    return readPrecondition(directive, undefined)
  const bindings = readBan({ ...directive, setting: { ...setting, before: undefined } })
  return bindings.filter(
    (binding) => binding.type === 'check' || (binding.type === 'forbid' && binding.command.startsWith('git ')),
  )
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

function readOperationBan(deed: string, directive: Directive): Binding[] {
  const { names, setting, text, subject } = directive
  if (isRemark(directive) && !/ to /.test(deed)) return []
  return readOperations(deed, names).flatMap((operation) => {
    if (typeof operation !== 'string') return limited({ type: 'check', when: operation }, setting)
    if (!HANDING_ON.includes(operation)) return limited({ type: 'forbid', command: operation }, setting)
    // After the name of a file, or under `Secrets`, `do not commit` has that as its object.
    const isAboutFiles = / it$/.test(deed) || names.some(({ kind }) => kind === 'path' || kind === 'code')
    const lacksObject = deed === 'commit' && subject !== 'commits' && !/\byourself\b/.test(text)
    if (!setting.asked && (isAboutFiles || lacksObject || /^no (?!direct)/.test(text))) return []
    if (!setting.asked && /\bdirect(?:ly)?\b/.test(text))
      return { type: 'check', when: { run: operation, branch: MAIN_BRANCHES } }
    // Work is handed on sooner or later, so this can only mean that the user decides when.
    return limited({ type: 'forbid', command: operation }, { ...setting, asked: true })
  })
}

function readDependencyBan(deed: string, { setting }: Directive): Binding[] {
  if (!setting.asked || !DEPENDENCIES.test(deed)) return []
  const except = { run: 'npm install', bare: true }
  return [limited({ type: 'check', when: ADD_PACKAGE, except, asked: ['install', 'dependency', 'package'] }, setting)]
}

function readUseBan(deed: string, directive: Directive): Binding[] {
  const { names, topic = '' } = directive
  const said = withoutDescription(deed, names).replace(PLACEHOLDER_NOTE, (all, name, noun) =>
    spelled(name, names).includes(noun) ? name : all,
  )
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

/** Words that only describe a command are dropped. In `run the tests with sudo` they limit it, and so they stay. */
function withoutDescription(deed: string, names: readonly Name[]): string {
  const [, verb, description = '', name] = RUN_WITH.exec(deed) ?? []
  const [, ...subcommands] = commandNamed(namesIn(name, names)[0])?.split(' ') ?? []
  const describes = description.split(' ').some((word) => subcommands.includes(word.replace(/s$/, '')))
  return describes ? `${verb} ${name}` : deed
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
  const isPackage =
    /^(?:install|pull in|depend on|import)$/.test(verb) || /\b(?:library|package|crate|dependency)$/.test(member)
  if (name && isPackage && !place && /^@?[a-z][\w./-]*$/.test(name.text))
    return banPackage(name.text, verb).map((each) => limited(each, setting))
  const isRun = /^(?:run|execut)/.test(verb) || /\b(?:command|cli|binary)/.test(member)
  const command = commandNamed(name, isRun || areAlternatives(name?.text ?? '', instead?.text ?? ''))
  if (command) {
    if (/^(?:add|adding|introduce|leave|write|import|include|install)$/.test(verb) || isRemark(directive)) return []
    return banNamedCommand(command, member, place, directive).map((binding) => limited(binding, setting))
  }
  if (isRun) return undefined
  const where = place ? readPlace(place.replace(/^(?:in|inside|within|under|on|to) /, ''), names) : {}
  const spared = /^outside (?:of )?tests?\b/.test(place) ? { tests: 'spared' as const } : where
  return spared ? banCode(member, { ...setting, ...spared }, directive) : []
}

function banPackage(name: string, verb: string): Binding[] {
  const added: Binding = { type: 'check', when: ADD_PACKAGE.map((command) => `${command} ${name}`) }
  return verb === 'install' ? [added] : verb === 'import' ? [banImport(name)] : [banImport(name), added]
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
  const moments =
    named.length > 0
      ? named
      : [readOperations(deed, names), readMoments(deed, names).filter((each) => each === FINISH)].flat()
  if (moments.length === 0) return []
  const flags = unless ? flagsIn(unless, names) : []
  if (flags.length > 0 && namesIn(unless, names).length > 0)
    return moments.flatMap((command) =>
      typeof command === 'string' ? flags.map((flag): Binding => ({ type: 'require', command, flag })) : [],
    )
  if (!unless) {
    // `Never run N0 before N1` puts N1 first. It is not plain what a ban before a commit would mean.
    const earlier = setting.before?.filter((moment) => moment !== FINISH && !HANDING_ON.includes(moment)) ?? []
    return earlier.flatMap((first) =>
      typeof first === 'string'
        ? readSteps({
            ...directive,
            core: 'run N0',
            names: [{ kind: 'command', text: first }],
            setting: { before: named },
          })
        : [],
    )
  }
  const steps = unless
    .replace(/^(?:first |having )?(?:running|ran|run|calling|doing) /, '')
    .replace(/^updating /, 'update ')
  const verb = steps.startsWith('update ') ? '' : 'run '
  return readSteps({ ...directive, core: verb + steps, setting: { ...setting, unless: undefined, before: moments } })
}
