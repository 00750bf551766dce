// What is owed at a moment: `run N0 before committing`, `after changing N1, run the tests`.

import { isSameCommand } from '../../../../calls/bindings/command.js'
import { type ActionPattern, type Binding, FINISH } from '../../../../events/bindings.js'
import { pattern } from '../../language/lexicon.js'
import { isImperative } from '../../language/mood.js'
import { filesCheckedBy } from '../files.js'
import { HANDING_ON, OPEN_PR } from '../git.js'
import { type Command, commandsOf, isRunnable, type Name, toFolder } from '../names.js'
import { ALWAYS, HEDGE, isNames, namesIn, ONE, oneOrMore, ROOT, unique, whole } from '../phrases.js'
import { type Check, mayBeProgram } from '../programs.js'
import { isToolName, type Moment, readFolder, readLimits, type Setting } from '../setting.js'
import { requireFolder } from './commands.js'
import type { Directive } from './directive.js'
import { readCompanions, readFirst } from './documents.js'
import { groupMoments, momentsOf, trigger } from './moments.js'

const OPENING = new RegExp(`^${ALWAYS.source}`)
const STEP_VERB =
  /^(?:re-?run|run|execute|call|use|ensure|make sure|verify|check|validate|confirm|format|lint|test|type-?check|build|rebuild|regenerate|generate|install|pass|do|fix|(?:follow|complete|perform)(?= (?:these|the following|this)))\b/
const MUST_PASS =
  /\b(?:must|should|has to|have to|needs? to)(?: all| always)? (?:be )?(?:pass|run|succeed|come|happen|green|clean|formatted|linted)|\b(?:is|are) (?:required|mandatory)$|^(?:required|mandatory)$/
/** An entry of a checklist: `N0 passes`. */
const CHECKLIST_ENTRY = whole(
  pattern`(?:[\w-]+ ){0,3}(?:N\d+(?:(?:,| and|, and) N\d+)* )?(?:pass(?:es|ing)?|succeeds|is (?:clean|green|happy|formatted))(?: namely .+)?`,
)
const PURPOSE = /,? to (?!N\d)(?:[^,]*?(?=,? (?:and|then) (?:then )?(?:run )?N\d+(?:$|,| to ))|.*)/g
/** What to do with a step's result, or what it is not. */
const AFTERWARDS =
  /, not N\d+|,? and (?:then )?(?:make sure|ensure|fix|commit|include|address|resolve|verify|confirm|check that) (?!N\d+ pass).*/g
const FOLDER = new RegExp(` (?:from|in|inside|at) (${ROOT.source}|${ONE.source})`)
/** A place or a kind of work, as in `for frontend changes`. */
const QUALIFIED =
  /\b(?:for|in|on|against|from|inside|within) (?!(?:\w+ )?(?:errors|issues|warnings|formatting|linting|order|sequence|full)\b|(?:(?:all|any|the|your) )*(?:changed |modified |edited |staged )?(?:files|code|changes)$)/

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

/** These check nothing, are the moment itself, never end, install a tool once, or are made-up examples. */
const NO_STEP = pattern`^(?:git (?:add|commit|push|checkout|switch|status|diff|log|branch)|gh pr|source|export|echo|cd|ls|cat)\b
  |\b(?:dev|start|serve|watch)$|--watch\b
  |^(?:pre-commit|prek|lefthook|brew|apt|apt-get|pipx|uv tool) install|^(?:pip3?|cargo|gem|go) install [a-z]|^\S+ (?:install|add|i) (?:-g|--global)
  |(?<![a-z])(?:foo|bar|my_?test|your)(?![a-z])`
/** Among the checks for every change, these only prepare the others. */
const INSTALLS = /^(?:(?:npm|pnpm|yarn|bun|pip3?|poetry|bundle|composer) (?:install|ci|i)|uv sync)(?: |$)/
/** Found in the name of almost any command that checks or formats code. */
const CHECKS_CODE =
  /test|lint|check|verify|valid|fmt|format|prett|build|compile|fix|vet|tidy|clippy|commit|preflight|quality|analy[sz]e|tsc|mypy|pyright|ruff|black|isort|goimports|gofumpt|biome|rubocop|rspec|jest|\b(?:ci|qa|all|gate|tox|nox|prek|make)$|prek /
/** These change only what a check prints, so a run without them counts. */
const OUTPUT_FLAGS = / (?:-v+|-q|--verbose|--quiet)(?= |$)|(?<=pytest.*) (?:-[xsvq]+|--tb=\w+)(?= |$)/g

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
  const reading = readFirst(deed, directive)
  if (reading) return reading
  const moments = momentsOf(setting)
  if (setting.asked) return []
  if (moments.length === 0) return readGate(deed, directive)
  const commands = readCommands(deed, directive)
  if (commands.length > 0) return toBindings(commands, moments, setting)
  return readCompanions(deed, moments, directive)
}

/** Under a label about commits or pull requests, a check that must pass is owed at the later of the two. */
function readGate(deed: string, directive: Directive): Binding[] {
  const { subject, setting, occasional } = directive
  if ((subject !== 'pull requests' && subject !== 'commits') || setting.during || setting.before || occasional)
    return []
  if (!/^(?:ensure|make sure|verify|N\d).* pass(?:es)?(?: namely .+)?$/.test(deed)) return []
  return toBindings(readCommands(deed, directive), [OPEN_PR], setting)
}

/** The rule's words are shown, where nothing can be checked and the moment is plain. */
export function readReminder({ core, setting, introduces }: Directive): Binding[] {
  const moments = (setting.before ?? setting.during)?.filter((moment) => HANDING_ON.includes(moment)) ?? []
  const deed = core.replace(OPENING, '')
  // With a pronoun for its object, or with its details still to come, it would make no sense alone.
  const standsAlone = !introduces && / (?!(?:it|them|this|these)$)/.test(deed)
  if (moments.length === 0 || !standsAlone || !isImperative(deed)) return []
  return [{ type: 'check', when: oneOrMore(moments), ...trigger(setting), remind: true }]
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
  const isListed = isNames(core.replace(/,? then /g, ', ')) || CHECKLIST_ENTRY.test(core) || comesFirst
  if (HEDGE.test(core) || QUALIFIED.test(core) || /\bthis file\b/.test(core) || !(isListed || isDemand(core))) return []
  const named = namesIn(core, names)
  if (named.length === 0) return directive.introduces ? [] : readNamedChecks(core, directive)
  const hasOtherPurpose = said !== deed && !/ to (?:check|verify|validate|format|lint)\b/.test(deed)
  // Except before work is handed on, `use N0` says how to do something rather than that it must be done.
  if (/^use\b/.test(core) && (hasOtherPurpose || !setting.before?.some((moment) => moment !== FINISH))) return []
  const steps = named.flatMap((name) => stepsOf(name, core, folder))
  if (!/\bor\b/.test(core)) return steps
  const isChoice = steps.length === named.length && /^[^,]*N\d+,? or N\d+$/.test(core) && named.length === 2
  return isChoice ? [steps.flatMap((step) => (Array.isArray(step) ? step : []))] : []
}

function stepsOf(name: Name, core: string, folder: string | undefined): Step[] {
  if (isToolName(name)) return /^(?:call|use|run)\b/.test(core) ? [{ tool: name.text }] : []
  const isScript = name.kind === 'path' && /^run N\d+$/.test(core) && /\.(?:py|[cm]?[jt]s)$/.test(name.text)
  if (!isRunnable(name) && !isScript && !(mayBeProgram(name.text) && /^run N\d+$/.test(core))) return []
  // The options of a line with a placeholder show one way to call it.
  const unowed = /<[^<>]+>/.test(name.text) ? / --.*/ : OUTPUT_FLAGS
  return commandsOf(name.text).map((command) => [
    { ...(folder && folder !== '.' && { folder }), ...command, text: command.text.replace(unowed, '') },
  ])
}

/** `Run the tests and the linter`, where the file gives one command for each. */
function readNamedChecks(core: string, { project, topic }: Directive): Step[] {
  // After a command, `lint and format` only says what that command does.
  if (!ONLY_CHECKS.test(core) || (topic && !/\b(?:run|pass(?:es)?)\b/.test(core))) return []
  const named = CHECK_WORDS.filter(([word]) => word.test(core))
  return named.flatMap(([, check]) => commandsOf(project().checks.get(check) ?? '').map((command) => [command]))
}

function toBindings(all: Step[], moments: Moment[], setting: Setting): Binding[] {
  const [only] = all.length === 1 && Array.isArray(all[0]) ? all[0] : []
  if (only?.text.startsWith('cd '))
    return moments.flatMap((each) => (isCommand(each) ? requireFolder(each, toFolder(only.text.slice(3))) : []))
  const isRoutine = !trigger(setting).after && moments.every((each) => each === FINISH || HANDING_ON.includes(each))
  const isOwed = ({ text }: Command): boolean => !NO_STEP.test(text) && !(isRoutine && INSTALLS.test(text))
  const steps = all.filter((step) => !Array.isArray(step) || step.every(isOwed))
  const commands = steps.flatMap((step) => (Array.isArray(step) ? step : []))
  const after = trigger(setting).after ?? impliedTrigger(commands, setting)
  if (steps.length === 0 || (setting.area && !after)) return []
  // `When done, run N0` may end some other task, unless `N0` checks the code.
  const isForAnyTurn = !after && moments.includes(FINISH)
  if (isForAnyTurn && !commands.every(({ text }) => CHECKS_CODE.test(text))) return []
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
  if (folders.length > 0 && folders.every(Boolean))
    return { change: oneOrMore(folders.map((folder) => `${folder}/**`)) }
  const globs = area ? commands.map(({ text }) => filesCheckedBy(text)) : []
  return globs.length > 0 && globs.every(Boolean) ? { change: oneOrMore(globs as string[]) } : undefined
}

function toPattern(step: Step): string | ActionPattern {
  if (!Array.isArray(step)) return step
  const run = oneOrMore(step.map(({ text }) => text))
  const folder = step[0]?.folder
  return typeof run === 'string' && !folder ? run : { run, ...(folder && { in: folder }) }
}

function isSameStep(one: Moment, other: Moment): boolean {
  if (typeof one !== 'string' || typeof other !== 'string') return JSON.stringify(one) === JSON.stringify(other)
  return isSameCommand(one, other)
}

function isCommand(moment: Moment | Moment[]): moment is string {
  return typeof moment === 'string' && moment !== FINISH
}
