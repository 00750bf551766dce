// Reads the parts of a sentence that say when and where its rule holds: `before committing`, `unless I ask`.

import { type ActionPattern, FINISH } from '../../../events/bindings.js'
import { wordSet } from '../../../events/text/word-set.js'
import { pattern } from '../language/lexicon.js'
import { codeIn } from './files.js'
import { COMMIT, OPEN_PR, operationCommands, PUSH } from './git.js'
import { commandsOf, isRunnable, type Name, toFolder } from './names.js'
import { lookUp, nameIn, oneOrMore, ROOT, RUN, readList, spelled, unique, whole } from './phrases.js'

/** A command, another action, or `FINISH`. */
export type Moment = string | ActionPattern

/** When and where a rule holds. A sentence starts with the setting of its headings and its lead-in. */
export interface Setting {
  /** Its steps come before these. */
  before?: Moment[]
  /** It is about the doing of these: `when committing`. */
  during?: Moment[]
  /** It is about changes to these globs, or to any code if there are none. */
  changes?: string[]
  /** The changes are new files. */
  adding?: boolean
  /** The changes are still to be made, or are being made: `when working in N0`. */
  working?: boolean
  /** The user's request lifts it. */
  asked?: boolean
  /** The template of what lifts it otherwise: `without running N0`. */
  unless?: string
  /** It is for these globs alone. */
  within?: string[]
  tests?: 'only' | 'spared'
  /** It is for one part of the project, such as the frontend, whose files are not named. */
  area?: boolean
  /** It has a condition that is not understood, so it binds nothing. */
  unknown?: boolean
}

const ASKS =
  /\b(?:ask|request|approv|permi|instruct|t[oe]ll?d?\b|tells|consent|confirm|authori|sa(?:y|id)|directed|go-ahead|sign-off|checking with|consulting|wants?\b|ok\b)/
/** The words that may stand around one of `ASKS` without adding a condition. */
const AROUND_ASKING =
  wordSet(`i me my you you're your the a an user user's users human maintainer maintainers developer owner operator their it it's
  is are was were be been being has have had explicit explicitly express expressly specific specifically prior direct directly clear clearly otherwise
  first getting obtaining receiving given gives give or and by from of for to do so that this them one with commit push tested reviewed`)

const WORK = '(?:tasks?|work|turn|session|changes?|implementation|feature|(?:bug ?)?fix|edits)'
const TASK = `(?: (?:implementing|making|writing))?(?: (?:an?|the|your|any|each|every|all))?(?: (?:coding|code|work))?(?: ${WORK}(?: or ${WORK})?)?(?: that (?:changes|touches|modifies|involves) code(?: changes)?)?`
const FINISHING = whole(
  pattern`(?:finish|complet|finaliz|conclud)(?:e|ing|ed|ion)?${TASK}(?: up)?|task completion|(?:are |'re )?done(?: (?:making|with) (?:[a-z]+ ){0,4}changes)?|wrap(?:ping)? up|stop(?:ping)?|end(?:ing)? (?:your|the|a) (?:work )?(?:turn|session|task)
  |(?:declar|consider|mark|call|say|tell|report|claim)(?:e|ing)?(?: [\w']+){0,4} (?:done|completed?|completion|ready|finished|success)
  |hand(?:ing)?${TASK} ?-?(?:off|back|over)${TASK}|(?:the |your )?final (?:response|answer|handoff)|(?:reporting|responding|returning)(?: back| control)? to (?:the )?user`,
)
const SUBMITTING = whole(
  pattern`submi(?:t|tting|ssion)${TASK}(?: code)?(?: for review)?|(?:send|sending|proposing)${TASK} for review|(?:requesting|asking for) (?:a )?review`,
)

const CHANGE =
  '(?:chang|edit|modif|touch|updat|alter|add|creat|remov|delet|renam|writ|implement)(?:e|es|ed|y|ying|ied|ing|s)?'
const CHANGES = '(?:changes?|edits?|modifications?|updates?|work)'
const ANY = '(?:(?:any|every|each|all|an?|your|the) )?'
/** Each has one group, for what is changed. */
const CHANGE_WORDINGS = [
  pattern`(?:(?:finish(?:ed)? )?(?:mak(?:e|ing)|made|start(?:ing)?|doing) )?${ANY}(?:(.+?) )??${CHANGES}`,
  pattern`(?:(?:mak(?:e|ing)|made) )?${ANY}(?:code )?${CHANGES} (?:to|in|under|inside|within|touching|on) (.+)`,
  pattern`${CHANGE}(?:(?:,| or| and|, or) ${CHANGE})*(?: (.+))?`,
  pattern`work(?:ing)? (?:in|on|under|inside|within|with) (.+)`,
  pattern`(?:a|the|your) (?:task|changes?|edits?|pr|work)(?: \w+ly)? (?:touch(?:es)?|changes?|modif(?:y|ies)|affects?) (.+)`,
  pattern`(.+?)(?: is| are| was| were| has| have)?(?: been)? (?:changed|modified|edited|updated|touched)`,
].map(whole)
const HANDING_ON_CHANGES = /^(commit(?:ting)?|push(?:ing)?) (.*\bchanges\b.*)$/
const ANY_CODE = whole(
  pattern`${ANY}(?:source )?(?:code|files?|changes?|anything|source|code files|codebase|repo|project)`,
)
/** Words for all that a folder holds, unlike `URLs in N0`, which are a small part of it. */
const CONTENTS = pattern`^${ANY}(?:new )?(?:[\w-]+ ){0,2}(?:files?|code|anything|sources?|endpoints?|routes?|schemas?|models?|definitions?|types|queries
  |components?|templates?|modules?|pages?|specs?|migrations?|tests?|tools?|commands?|skills?|packages?) (?:in|under|inside|to|namely) (?=(?:the )?N\d)`
/** In `N0 query files`, the word only describes the files that `N0` names. */
const KIND_OF_FILES = /(?<=N\d+) [a-z]+(?= files?$)/

const PRODUCTION = whole(
  pattern`(?:the |any )?(?:production|prod|non-test|library|lib|application|runtime|shipped|committed|user-facing)(?: (?:code|paths?|code paths|crates|builds?))?`,
)
const TEST_CODE = whole(pattern`(?:the |unit )?tests?(?: (?:code|files))?`)
/** A place or an occasion that leaves nothing out. */
const EVERYWHERE = whole(
  pattern`(?:(?:this|the|our|all|any|new|your) )*(?:repo|repository|project|codebase|monorepo|code|source(?: code| files)?|general|cases|(?:ai |coding )*(?:agents?|assistants?)|claude(?: code)?)`,
)
const IS_ROOT = whole(ROOT)

/** Opens a part of a sentence that limits its rule. */
export const LIMIT = pattern`(?:only |right |immediately )?(?:before|prior to|after|whenever|when|every time|each time|any ?time|if|once|while|until|unless|without|except|outside)\b`
/** Opens such a part only at the start of a sentence. Later on, it belongs to a verb or a noun. */
export const OPENING_LIMIT = pattern`${LIMIT}|(?:only )?(?:for|in|on|inside|within|under(?! no circumstances)|during|where|from|with|at)\b`
const NEXT_LIMIT = new RegExp(`,? (?:and |but |or )?(?<!only |right |immediately )(?=${LIMIT.source})`)
const OPENER = new RegExp(`^(?:${OPENING_LIMIT.source})`)

/** The setting that one or more limits give: `after changing N0 and before committing`. */
export function readLimits(limits: string, names: readonly Name[]): Setting {
  const settings = limits.split(NEXT_LIMIT).map((limit) => {
    const opener = OPENER.exec(limit)?.[0] ?? ''
    const rest = limit.slice(opener.length).replace(/^ (?:you(?:'ve| have|'re| are)? |we )?|,$/g, '')
    return readLimit(opener.replace(/^(?:only|right|immediately) /, ''), rest, names) ?? { unknown: true }
  })
  const before = settings.flatMap((setting) => setting.before ?? [])
  return Object.assign({}, ...settings, before.length > 0 && { before: unique(before) })
}

function readLimit(opener: string, rest: string, names: readonly Name[]): Setting | undefined {
  switch (opener) {
    case 'before':
    case 'prior to': {
      const [, verb, work = ''] = HANDING_ON_CHANGES.exec(rest) ?? []
      const changed = verb ? readChanges(work, names) : undefined
      if (verb && changed?.changes?.length) return { ...changed, before: readMoments(verb, names) }
      const before = readMoments(rest, names)
      return before.length > 0 ? { before } : undefined
    }
    case 'unless':
    case 'until':
    case 'without':
      if (isRequest(rest)) return { asked: true }
      return /\bN\d|\btests?\b|\blint/.test(rest) ? { unless: rest } : undefined
    case 'except':
    case 'outside':
      if (TEST_CODE.test(rest.replace(/^(?:in|for|of) /, ''))) return { tests: 'spared' }
      return rest === '' ? {} : undefined
    case 'in':
    case 'inside':
    case 'within':
    case 'under':
    case 'for':
    case 'on':
      return readPlace(rest, names) ?? readOccasion(opener, rest, names)
    default:
      return readOccasion(opener, rest, names)
  }
}

function readOccasion(opener: string, rest: string, names: readonly Name[]): Setting | undefined {
  if (FINISHING.test(rest)) return { before: [FINISH] }
  const changes = readChanges(rest, names)
  if (changes) return { ...changes, working: opener !== 'after' && opener !== 'once' }
  const during = opener === 'after' || opener === 'once' ? [] : readList(rest, (each) => readCommands(each, names))
  return during.length > 0 ? { during } : undefined
}

/** The setting of a place: `production code`, `tests`, `N0 or N1`. */
export function readPlace(place: string, names: readonly Name[]): Setting | undefined {
  if (EVERYWHERE.test(place)) return {}
  if (PRODUCTION.test(place)) return { tests: 'spared' }
  if (TEST_CODE.test(place)) return { tests: 'only' }
  const within = readFiles(place, names)
  return within.length > 0 ? { within } : undefined
}

/** The folder of `from N0` or `in the repository root`. */
export function readFolder(place: string, names: readonly Name[]): string | undefined {
  if (IS_ROOT.test(place)) return '.'
  const name = nameIn(place, names)
  return (name?.kind === 'path' || name?.kind === 'word') && !/[*<]/.test(name.text) ? toFolder(name.text) : undefined
}

function readFiles(list: string, names: readonly Name[]): string[] {
  return readList(list, (member) => codeIn(member.replace(CONTENTS, '').replace(KIND_OF_FILES, ''), names))
}

function readChanges(phrase: string, names: readonly Name[]): Setting | undefined {
  const adding = /^(?:add|creat)\w* (?!or |and )/.test(phrase)
  for (const wording of CHANGE_WORDINGS) {
    const match = wording.exec(phrase)
    if (!match) continue
    if (match[1] === undefined || ANY_CODE.test(match[1]))
      // `After updating` and `after adding files` are about other things than editing.
      return adding || (!match[1] && /^(?:an? )?(?:updat|remov|delet|renam|writ|add|creat)/.test(phrase))
        ? undefined
        : { changes: [] }
    const changes = readFiles(match[1], names)
    if (changes.length > 0) return { changes, adding }
  }
  return undefined
}

export function readMoments(phrase: string, names: readonly Name[]): Moment[] {
  // What follows is another thing to do, as in `before committing and fix what it finds`.
  const moments = phrase.replace(
    /,? and (?:then )?(?:fix|make sure|ensure|address|resolve|include|verify|confirm)\b.*/,
    '',
  )
  const read = (member: string): Moment[] | undefined => {
    if (FINISHING.test(member)) return [FINISH]
    if (SUBMITTING.test(member)) return [OPEN_PR]
    const changes = readChanges(member, names)?.changes
    if (changes) return [{ change: changes.length > 0 ? oneOrMore(changes) : '*' }]
    return readCommands(member, names)
  }
  const together = FINISHING.test(moments) || readChanges(moments, names) ? read(moments) : undefined
  return together ?? readList(moments, read)
}

const RUNNING = new RegExp(`^(?:(?:any|every|each) )?(?:(?:${RUN}) )?`)

function readCommands(member: string, names: readonly Name[]): Moment[] | undefined {
  const name = nameIn(member.replace(RUNNING, ''), names)
  if (name && isRunnable(name)) return commandsOf(name.text).map(({ text }) => text)
  if (name && isToolName(name)) return [{ tool: name.text }]
  return operationCommands(member, names)
}

export function isToolName({ kind, text }: Name): boolean {
  return kind === 'word' && /^[a-z][\w-]*_[\w-]+$/.test(text)
}

const CHECKLIST =
  '(?:(?:quality |verification )?(?:check ?list|checks|gates?|requirements|steps|validation|verification|workflow|routine|commands))'
const TITLES = (
  [
    [pattern`pre-?commit ${CHECKLIST}|commit checklist`, COMMIT],
    [pattern`pre-?push ${CHECKLIST}`, PUSH],
    [pattern`pre-(?:pr|submit|submission) ${CHECKLIST}|(?:pr|pull request) checklist`, OPEN_PR],
    [
      pattern`definition of done|pre-handoff ${CHECKLIST}|(?:(?:task )?completion|post-(?:change|edit|task)) ${CHECKLIST}`,
      FINISH,
    ],
  ] as [RegExp, string][]
).map(([wording, moment]) => [whole(pattern`(?:(?:required|mandatory) )?${wording}`), moment] as const)

/** The moment of a title such as `Pre-commit checklist`. */
export function titleMoment(title: string, names: readonly Name[]): Setting | undefined {
  const moment = lookUp(TITLES, spelled(title, names))
  return moment ? { before: [moment] } : undefined
}

/** Whether a phrase is about the user asking: `explicitly requested`, `my permission`. */
export function isRequest(phrase: string): boolean {
  return (
    ASKS.test(phrase) &&
    phrase.split(' ').every((word) => AROUND_ASKING.has(word) || ASKS.test(word) || word === 'checking')
  )
}
