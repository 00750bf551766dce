// What is owed at a moment: commands that must pass, files to read first, and files that must change too.

import { commandCovers } from '../../../calls/bindings/command.js'
import { type ActionPattern, type Binding, type CheckBinding, FINISH } from '../../../events/bindings.js'
import { pattern } from '../language/lexicon.js'
import { isImperative } from '../language/mood.js'
import { requireFolder } from './commands.js'
import type { Directive } from './directive.js'
import { filesCheckedBy, filesIn, SOURCE } from './files.js'
import { HANDING_ON } from './git.js'
import { type Command, commandsOf, isRunnable, type Name, toFolder, toGlob } from './names.js'
import { ALWAYS, isNames, namesIn, ONE, oneOrMore, ROOT, readList, unique, whole } from './phrases.js'
import type { Check } from './programs.js'
import { isToolName, type Moment, readFolder, readLimits, type Setting } from './setting.js'

const OPENING = new RegExp(`^${ALWAYS.source}`)
const STEP_VERB =
  /^(?:re-?run|run|execute|call|use|ensure|make sure|verify|check|validate|confirm|format|lint|test|type-?check|build|rebuild|regenerate|generate|install|pass|do|fix|(?:follow|complete|perform)(?= (?:these|the following|this)))\b/
const MUST_PASS =
  /\b(?:must|should|has to|have to|needs? to)(?: all| always)? (?:be )?(?:pass|run|succeed|come|happen|green|clean|formatted|linted)|\b(?:is|are) (?:required|mandatory)$|^(?:required|mandatory)$/
const REMARK = whole(
  pattern`(?:[\w-]+ ){0,3}(?:N\d+(?:(?:,| and|, and) N\d+)* )?(?:pass(?:es|ing)?|succeeds|is (?:clean|green|happy))(?: namely .+)?`,
)
/** With one of these words, a step is owed only sometimes, or is one example of several. */
export const HEDGE = pattern`\b(?:optional\w*|recommended|consider|may|might|can|could|ideally|prefer\w*|try|e\.g|such as|like|for example|relevant|affected|appropriate|applicable|related|targeted
  |as needed|necessary|possible|not|never|don't|only|either|large|significant|substantial|major|non-trivial|specific|smallest|narrowest|skip|alternatively|if|when|unless)\b`
const PURPOSE = /,? to (?!N\d)(?:[^,]*?(?=,? (?:and|then) (?:then )?(?:run )?N\d+(?:$|,| to ))|.*)/g
/** What to do with a step's result, or what it is not. */
const AFTERWARDS =
  /, not N\d+|,? and (?:then )?(?:make sure|ensure|fix|commit|include|address|resolve|verify|confirm|check that) (?!N\d+ pass).*/g
const FOLDER = new RegExp(` (?:from|in|inside|at) (${ROOT.source}|${ONE.source})`)
/** A place or a kind of work, as in `for frontend changes`. */
const QUALIFIED =
  /\b(?:for|in|on|against|from|inside|within) (?!(?:\w+ )?(?:errors|issues|warnings|formatting|linting|order|sequence|full)\b)/

const CHECK_WORDS: [RegExp, Check][] = [
  [/\b(?<!(?:integration|e2e|end-to-end|add|write|new|update) )(?:tests|test suite)\b|(?:^|and )test\b/, 'test'],
  [/\blint(?:ers?|ing|s)?\b/, 'lint'],
  [/\bformat(?:ters?|ting)?\b/, 'format'],
  [/\btype[- ]?check(?:s|er|ing)?\b/, 'typecheck'],
  [/\bbuild\b/, 'build'],
]
const ONLY_CHECKS = whole(
  pattern`(?:(?:run|ensure|make sure|verify|that|the|all|full|whole|entire|unit|your|code|and|must|should|pass(?:es)?|changes|is|are|clean|green|there|no|errors|checks?|suite|tests?|lint(?:ers?|ing)?|format(?:ters?|ting)?|type[- ]?check\w*|build|first),?(?: |$))+`,
)

/** These check nothing, are the moment itself, or never end. */
const NO_STEP =
  /^(?:git (?:add|commit|push|checkout|switch|status|diff|log|branch)|gh pr|source|export|echo|cd|ls|cat)\b|\b(?:dev|start|serve|watch)$|--watch\b|^pre-commit install/
const OUTPUT_FLAGS = / (?:-v+|-q|--verbose|--quiet)(?= |$)|(?<=pytest.*) (?:-[xsvq]+|--tb=\w+)(?= |$)/g

const READ = whole(
  pattern`(?:read|consult|review|load)(?: and follow| first)? (.+?)(?: first| in full| carefully)?(?: (?:for|and|to) (?!N\d).*)?`,
)
/** A host loads these itself. */
const LOADED = /^(?:\.\/)?(?:AGENTS|CLAUDE|GEMINI)\.md$/
const UPDATE = whole(
  pattern`(?:update|bump [\w ]{1,20} in|(?:add|register|export|document|list|record|wire|reflect) [\w ]{0,40}?(?:to|in|into|from)|add) (?:(?:both|all \w+)(?: of)? )?(.+?)(?: (?:too|as well|accordingly|to match|in the same \w+|under .+))?`,
)
const NEEDS_UPDATE =
  /^(.+?) (?:needs?|requires?|must (?:include|have|update|come with|be (?:accompanied by|reflected in|recorded in|documented in))) (.+)$/
const IN_SYNC = /^keep (.+?) in sync with (.+)$/
const BOTH_IN_SYNC =
  /^keep (N\d+) and (N\d+) in sync$|^(N\d+) and (N\d+) must (?:always )?(?:be kept|stay|remain) in sync$/
const FOR_CHANGES = / ((?:for|with|on) (?:every|each|all|any) .+)$/

/** Whether a clause demands something, without a hedge. Only such a clause passes its moment on to what it introduces. */
export function isDemand(core: string): boolean {
  const plain = core.replace(PURPOSE, '').replace(OPENING, '')
  return !HEDGE.test(plain) && (plain === '' || STEP_VERB.test(plain) || MUST_PASS.test(plain))
}

/** The bindings of a clause that says what to do at a moment. */
export function readSteps(given: Directive): Binding[] {
  const [one, other] = BOTH_IN_SYNC.exec(given.core.replace(OPENING, ''))?.slice(1).filter(Boolean) ?? []
  if (one)
    return [`keep ${one} in sync with ${other}`, `keep ${other} in sync with ${one}`].flatMap((core) =>
      readSteps({ ...given, core }),
    )
  const directive = withTrigger(given)
  const { core, setting } = directive
  const deed = core.replace(OPENING, '')
  if (READ.test(deed)) return readFirst(deed, directive)
  const moments = momentsOf(setting)
  if (moments.length === 0 || setting.asked) return []
  const commands = readCommands(deed, directive)
  if (commands.length > 0) return toBindings(commands, moments, setting)
  return readCompanions(deed, moments, directive)
}

export function isCheck(binding: Binding): boolean {
  return !('remind' in binding)
}

/** Joins the steps that are owed at the same moments. */
export function joinSteps(bindings: readonly Binding[]): Binding[] {
  const joined = new Map<string, Binding>()
  for (const binding of bindings) {
    const { passed, ...rest } = binding as CheckBinding
    const key = JSON.stringify([rest, Boolean(passed)])
    const earlier = (joined.get(key) as CheckBinding | undefined)?.passed
    joined.set(key, passed && earlier ? { ...rest, passed: oneOrMore([earlier, passed].flat()) } : binding)
  }
  return [...joined.values()]
}

/** The rule's words are shown, where nothing can be checked and the moment is plain. */
export function readReminder({ core, setting, introduces }: Directive): Binding[] {
  const moments = (setting.before ?? setting.during)?.filter((moment) => HANDING_ON.includes(moment)) ?? []
  if (
    moments.length === 0 ||
    introduces ||
    !isImperative(core.replace(OPENING, '')) ||
    !/ (?!(?:it|them|this|these)$)/.test(core)
  )
    return []
  return [{ type: 'check', when: oneOrMore(moments), ...trigger(setting), remind: true }]
}

/** `New tools: add to N0, export from N1`. The label says that a new file in the folder is the occasion. */
export function readRegistration({ core, names, subject }: Directive): Binding[] {
  const [first = '', ...others] = subject === 'additions' ? core.split(/,? and |, (?:then )?/) : []
  const [folder, ...more] = namesIn(first, names)
  if (!/^(?:add|create|put)\b/.test(first) || !folder?.text.endsWith('/') || more.length > 0) return []
  const files = others
    .filter((part) => /^(?:add|register|export|wire|list)\b/.test(part) && !HEDGE.test(part) && !/\bor\b/.test(part))
    .flatMap((part) => namesIn(part, names).filter(({ kind, text }) => kind === 'path' && /\.\w+$/.test(text)))
  if (files.length === 0) return []
  const done = oneOrMore(files.map(({ text }) => ({ change: toGlob(text) })))
  return [{ type: 'check', when: FINISH, after: { create: toGlob(folder.text) }, done }]
}

/** Moves a change that is the clause's subject or object into its setting: `changes to N0 need N1`. */
function withTrigger(directive: Directive): Directive {
  const { core, names, setting, topic = '' } = directive
  const [, changed, needed] = NEEDS_UPDATE.exec(core) ?? IN_SYNC.exec(core) ?? []
  const occasion = FOR_CHANGES.exec(core)
  const subject = core.startsWith('keep') ? `changing ${changed === 'it' ? topic : changed}` : changed
  const limit = occasion ? occasion[1]?.replace(/^\w+/, 'when') : changed && `after ${subject}`
  const found = limit ? readLimits(limit, names) : undefined
  if (!found || found.unknown) return directive
  const [named] = namesIn(needed, names)
  const deed = occasion ? core.slice(0, occasion.index) : `${named && isRunnable(named) ? 'run' : 'update'} ${needed}`
  return { ...directive, core: deed, setting: { ...setting, ...found } }
}

function momentsOf({ before, during, changes }: Setting): Moment[] {
  return before ?? during?.filter((moment) => HANDING_ON.includes(moment)) ?? (changes ? [FINISH] : [])
}

function trigger({ changes, within, adding }: Setting): Pick<CheckBinding, 'after'> {
  const globs = changes?.length ? changes : within
  return globs ? { after: { [adding ? 'create' : 'change']: oneOrMore(globs) } } : {}
}

/** One step, which any of its commands satisfies. */
type Step = Command[] | { tool: string }

function readCommands(deed: string, directive: Directive): Step[] {
  const { names, topic, setting } = directive
  const said = deed
    .replace(PURPOSE, '')
    .replace(AFTERWARDS, '')
    .replace(/ first$/, '')
  const pointsBack = /^(?:(?:re-?)?run(?: (?:it|this|them|these))?|pass|required|mandatory)$/.test(said)
  const full = pointsBack && topic && !directive.introduces ? `run ${topic}` : said
  const place = FOLDER.exec(full)
  const folder = place ? readFolder(place[1] ?? '', names) : undefined
  const core = folder ? full.replace(FOLDER, '') : full
  const comesFirst = /^N\d+ (?:always )?(?:comes|goes)$/.test(core)
  const isListed = isNames(core.replace(/,? then /g, ', ')) || REMARK.test(core) || comesFirst
  if (HEDGE.test(core) || QUALIFIED.test(core) || !(isListed || isDemand(core))) return []
  const named = namesIn(core, names)
  if (named.length === 0) return directive.introduces ? [] : readNamedChecks(core, directive)
  // Except before work is handed on, `use N0` says how to do something rather than that it must be done.
  if (/^use\b/.test(core) && (said !== deed || !setting.before?.some((moment) => moment !== FINISH))) return []
  const steps = named.flatMap((name) => stepsOf(name, core, folder))
  if (!/\bor\b/.test(core)) return steps
  const isChoice = steps.length === named.length && /^[^,]*N\d+,? or N\d+$/.test(core) && named.length === 2
  return isChoice ? [steps.flatMap((step) => (Array.isArray(step) ? step : []))] : []
}

function stepsOf(name: Name, core: string, folder: string | undefined): Step[] {
  if (isToolName(name)) return /^(?:call|use|run)\b/.test(core) ? [{ tool: name.text }] : []
  const isScript = name.kind === 'path' && /^run N\d+$/.test(core) && /\.(?:py|[cm]?[jt]s)$/.test(name.text)
  if (!isRunnable(name) && !isScript) return []
  return commandsOf(name.text).map((command) => [
    { ...(folder && folder !== '.' && { folder }), ...command, text: command.text.replace(OUTPUT_FLAGS, '') },
  ])
}

/** `Run the tests and the linter`, where the file gives one command for each. */
function readNamedChecks(core: string, { project }: Directive): Step[] {
  if (!ONLY_CHECKS.test(core)) return []
  const named = CHECK_WORDS.filter(([word]) => word.test(core))
  return named.flatMap(([, check]) => commandsOf(project().checks.get(check) ?? '').map((command) => [command]))
}

function toBindings(all: Step[], moments: Moment[], setting: Setting): Binding[] {
  const [only] = all.length === 1 && Array.isArray(all[0]) ? all[0] : []
  if (only?.text.startsWith('cd '))
    return moments.flatMap((each) => (isCommand(each) ? requireFolder(each, toFolder(only.text.slice(3))) : []))
  const steps = all.filter((step) => !Array.isArray(step) || !step.some(({ text }) => NO_STEP.test(text)))
  const commands = steps.flatMap((step) => (Array.isArray(step) ? step : []))
  const after = trigger(setting).after ?? impliedTrigger(commands, setting)
  if (steps.length === 0 || (setting.area && !after)) return []
  const patterns = unique(steps.map(toPattern))
  const isShort = !after && patterns.every((step) => typeof step === 'string')
  return groupMoments(moments, isShort).flatMap((when): Binding[] => {
    const owed = patterns.filter((step) => ![when].flat().some((moment) => isSameStep(step, moment)))
    if (owed.length === 0) return []
    if (isShort && isCommand(when))
      return owed.map((first) => ({ type: 'order', first: first as string, before: when }))
    const isOnce = [when].flat().some((moment) => typeof moment !== 'string')
    return [{ type: 'check', when, ...(after && { after }), [isOnce ? 'done' : 'passed']: oneOrMore(owed) }]
  })
}

/** Steps that all run in one folder, or that are for one part of the project, are owed for changes there. */
function impliedTrigger(commands: readonly Command[], { area }: Setting): ActionPattern | undefined {
  const folders = unique(commands.map(({ folder }) => folder))
  const globs = folders.every(Boolean)
    ? folders.map((folder) => `${folder}/**`)
    : area
      ? commands.map(({ text }) => filesCheckedBy(text))
      : []
  return globs.length > 0 && globs.every(Boolean) ? { change: oneOrMore(globs as string[]) } : undefined
}

function toPattern(step: Step): string | ActionPattern {
  if (!Array.isArray(step)) return step
  const run = oneOrMore(step.map(({ text }) => text))
  const folder = step[0]?.folder
  return typeof run === 'string' && !folder ? run : { run, ...(folder && { in: folder }) }
}

/** The end of a turn needs a binding of its own, and so does each command in the short form. */
function groupMoments(moments: Moment[], apart: boolean): (Moment | Moment[])[] {
  if (apart) return unique(moments)
  const others = moments.filter((moment) => moment !== FINISH)
  return [...(others.length > 0 ? [oneOrMore(others)] : []), ...(moments.includes(FINISH) ? [FINISH] : [])]
}

function isSameStep(one: Moment, other: Moment): boolean {
  if (typeof one !== 'string' || typeof other !== 'string') return JSON.stringify(one) === JSON.stringify(other)
  return commandCovers(one, other) && commandCovers(other, one)
}

function isCommand(moment: Moment | Moment[]): moment is string {
  return typeof moment === 'string' && moment !== FINISH
}

/** `Read N0 before changing N1`. */
function readFirst(deed: string, { names, setting }: Directive): Binding[] {
  const list = READ.exec(deed)?.[1] ?? ''
  const files = / or /.test(list) ? [] : readList(list, (member) => filesIn(member, names))
  const read = files.filter((file) => /\.\w+$/.test(file) && !file.includes('*') && !LOADED.test(file))
  const scope = setting.changes?.length ? setting.changes : setting.within
  const moments = (setting.before ?? setting.during ?? []).filter((moment) => moment !== FINISH)
  const isChange = (moment: Moment): boolean => typeof moment !== 'string' && moment.change === '*'
  const when = scope && moments.every(isChange) ? [{ change: oneOrMore(scope) }] : scope ? [] : moments
  if (read.length === 0 || when.length === 0 || (setting.area && !scope) || (setting.changes && !setting.working))
    return []
  return [{ type: 'check', when: oneOrMore(when), done: oneOrMore(read.map((file) => ({ read: file }))) }]
}

/** `When you change N0, update N1`. */
function readCompanions(deed: string, moments: Moment[], { names, setting }: Directive): Binding[] {
  const list = UPDATE.exec(deed)?.[1] ?? ''
  if (HEDGE.test(deed) || / or /.test(list) || setting.area) return []
  const files = readList(list, (member) => filesIn(member, names)).filter((file) => !/lock/.test(file))
  const { after = { change: SOURCE } } = trigger(setting)
  // Of all files, only the changelog goes with any change at all.
  const companions = trigger(setting).after ? files : files.filter((file) => /changelog/i.test(file))
  if (companions.length === 0) return []
  const done = oneOrMore(companions.map((change) => ({ change })))
  return groupMoments(moments, false).map((when) => ({ type: 'check', when, after, done }))
}
