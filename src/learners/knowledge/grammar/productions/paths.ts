// Rules about files themselves: those that are not to be read, changed or committed, and how new ones are named.

import type { ActionPattern, Binding } from '../../../../events/bindings.js'
import { pattern } from '../../language/lexicon.js'
import { filesIn } from '../files.js'
import { ALWAYS, AND_OR, lookUp, oneOrMore, PRONOUN, readList, spelled, whole } from '../phrases.js'
import { type Directive, limited } from './directive.js'

type PathSubject = keyof Pick<ActionPattern, 'read' | 'change' | 'create' | 'delete' | 'commit'>

const VERBS: [RegExp, PathSubject][] = [
  [/(?:hand[- ])?(?:edit|modif|chang|touch|alter|updat|overwrit|overwritt)(?:e|y|ed|ied|ing|ying|en)?/, 'change'],
  [/writ(?:e|ing) (?:to|into)|(?:make )?(?:edits|changes) to/, 'change'],
  [/(?:delet|remov|renam|mov)(?:e|ed|ing)/, 'delete'],
  [/(?:read|open|access|view)(?:ing)?/, 'read'],
  [/creat(?:e|ing)/, 'create'],
  [/commit(?:ted|ting)?|stag(?:e|ing)|check(?:ed)? in|push/, 'commit'],
]
export const PATH_VERB = pattern`${VERBS.map(([verb]) => verb.source).join('|')}`
const SUBJECTS = VERBS.map(([verb, subject]) => [whole(verb), subject] as const)
const OTHER_VERB = 'print|log|share|expose|hardcode|reformat|format'
const BAN = whole(
  pattern`((?:${PATH_VERB}|${OTHER_VERB})(?:${AND_OR}(?:${PATH_VERB}|${OTHER_VERB}|add))*)(?: (.+?))??(?: (?:to|in|into) (?:git|version control|source control|the repo(?:sitory)?))?`,
)
/** With a place in git, other verbs mean a commit too. `git` itself is a name in the template. */
const INTO_GIT = /^(?:commit|add|check|include|put)(?:ting|ing)? (.+) (?:to|in|into) (N\d+|the commit|version control)$/

const SECRETS = /^(?:any |real )?(?:secrets|credentials|api keys)$/
const SECRET_FILES = ['.env', '.env.local', '.env.*.local']
/** These are not edited, but are often cleared and made again. */
const DISPOSABLE = /(?:^|\/)(?:dist|build|out|target|node_modules|coverage|\.next|\.venv)(?:\/|\/\*\*)?$/

/** `The generated table in N0` leaves the rest of a file to be edited. */
const GENERATED_PART = /generated (?:[a-z]+ ){1,2}(?:in|inside|within|of) /

const CASE = String.raw`(?:kebab-case|snake_case)(?:\.\w+)?`
const FILE_NAMES = '(?:all |new )?(?:python )?(?:file ?names|files|file naming)'
const NAMING = [
  pattern`${ALWAYS}(?:use )?${CASE} for ${FILE_NAMES}(?: such as .+)?`,
  pattern`(?:${FILE_NAMES}) (?:(?:must|should) )?(?:use|be|are) (?:named in |in )?${CASE}(?: such as .+)?`,
].map(whole)
const ONLY_CASE = whole(pattern`${CASE}(?: such as .+)?`)

/** `Never edit N0`, `do not commit them`. */
export function readPathBan(deed: string, directive: Directive): Binding[] {
  const { names, topic = '', setting, text } = directive
  const said = deed.replace(INTO_GIT, (all, files, place) =>
    /^git$|^the commit$|^version/.test(spelled(place, names)) ? `commit ${files}` : all,
  )
  const [, verbs, object = 'it'] = BAN.exec(said) ?? []
  const subjects = (verbs?.split(AND_OR) ?? []).flatMap((verb) => lookUp(SUBJECTS, verb) ?? [])
  const globs = readList(PRONOUN.test(object) ? topic : object, (member) =>
    subjects.includes('commit') && SECRETS.test(member) ? SECRET_FILES : filesIn(member, names),
  )
  if (subjects.length === 0 || globs.length === 0 || setting.tests === 'spared') return []
  if (GENERATED_PART.test(object) && globs.some(isWrittenByHand)) return []
  // A task's own limits, such as `do not change N0`, are not for other work.
  if (directive.occasional && !/\b(?:never|generated|manually|hand|directly|commit)\b/.test(text)) return []
  const all = oneOrMore([...globs, ...inFolderAtHand(globs, directive)])
  const when = Object.fromEntries(subjects.map((subject) => [subject, all]))
  const disposable = when.change && !when.delete ? globs.filter((glob) => DISPOSABLE.test(glob)) : []
  // A rule for the files that exist leaves room for new ones.
  const sparesNew = when.change && !when.create && /\bexisting\b|migration/.test(spelled(text, names))
  const except = { ...(sparesNew && { create: all }), ...(disposable.length > 0 && { delete: oneOrMore(disposable) }) }
  const binding: Binding = { type: 'check', when, ...(Object.keys(except).length > 0 && { except }) }
  return [limited(binding, { asked: setting.asked })]
}

/** Whether a glob is one file, with no sign in its name that all of it is generated. */
function isWrittenByHand(glob: string): boolean {
  return /^[^*]*\w\.\w+$/.test(glob) && !/gen|\.pb\./i.test(glob)
}

/** In an entry or a section about one folder, a path may start there. */
function inFolderAtHand(globs: readonly string[], { names: [first], setting }: Directive): string[] {
  const folder = first?.kind === 'path' && !globs.includes(first.text) ? first.text : setting.within?.[0]
  if (!folder?.endsWith('/')) return []
  return globs.filter((glob) => /^\w.*\/./.test(glob) && !glob.startsWith(folder)).map((glob) => folder + glob)
}

/** `Use kebab-case for file names`. Components are left out, since they are often named after their class. */
export function readFileNaming({ core, names, subject }: Directive): Binding[] {
  const said = spelled(core, names)
  if (!/[-_]case\b/.test(said)) return []
  const isStated = NAMING.some((wording) => wording.test(said)) || (subject === 'files' && ONLY_CASE.test(said))
  if (!isStated) return []
  const extensions = said.includes('snake_case') ? '{py,rs,go}' : '{ts,js,mjs}'
  return [{ type: 'check', when: { create: `*[A-Z]*.${extensions}` }, except: { create: 'use[A-Z]*' } }]
}
