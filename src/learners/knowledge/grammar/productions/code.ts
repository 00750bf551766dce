// Bans on what code says: `no N0 in production code`, `never leave a catch block empty`.

import type { ActionPattern, Binding } from '../../../../events/bindings.js'
import { escapeRegex } from '../../../../events/text/escape-regex.js'
import { JAVASCRIPT, SOURCE, TESTS, TYPESCRIPT } from '../files.js'
import { type Name, toGlob } from '../names.js'
import { lookUp, nameIn, namesIn, oneOrMore, spelled, whole } from '../phrases.js'
import type { Setting } from '../setting.js'
import { type Directive, isRemark } from './directive.js'

/** Something that code can contain, and the files in which it means that. */
interface Construct extends Pick<ActionPattern, 'text' | 'code'> {
  files: string
}

export const EMOJI = String.raw`[\x{1F300}-\x{1FAFF}\x{2705}\x{274C}\x{2728}\x{26A0}]`

const RUST = '*.rs'
const PYTHON = '*.py'
/** Rust keeps tests in the file that they test. */
const RUST_TEST = String.raw`#\[(?:cfg\(test\)|(?:\w+::)?test)|\bassert(?:_\w+)?!`

/** The constructs that are named in words, or whose name alone is not what to look for. */
const CONSTRUCTS = (
  [
    [/any(?: types?| keyword)?|: any/, { files: TYPESCRIPT, code: String.raw`(?:[:<,|=]|\bas)\s*any\b` }],
    [/as any(?: casts?)?/, { files: TYPESCRIPT, code: String.raw`\bas any\b` }],
    [/Any(?: types?)?/, { files: PYTHON, code: String.raw`[:[,>|]\s*Any\b` }],
    [
      /as (?:keyword|(?:type )?(?:casts?|assertions?))|type assertions namely as/,
      // An import's `as` has no assignment, call or return before it.
      {
        files: TYPESCRIPT,
        code: String.raw`(?:[=(]|\breturn\b).*[\w)\]}] as (?:[A-Z]|(?:any|unknown|string|number)\b)`,
      },
    ],
    [
      /(?:! )?non-null (?:assertions?(?: operator)?|operator)(?: namely !)?|! operator/,
      { files: TYPESCRIPT, code: String.raw`[\w)\]]![.;,)[]` },
    ],
    [/(?:typescript )?enums?/, { files: TYPESCRIPT, code: String.raw`\benum \w+\s*\{` }],
    [/var(?: keyword| declarations)?/, { files: JAVASCRIPT, code: String.raw`\bvar\s+\w` }],
    [/default exports?|export default/, { files: JAVASCRIPT, code: String.raw`\bexport default\b` }],
    [/require(?:\(\)| calls| statements)/, { files: JAVASCRIPT, code: String.raw`(?:^|[^.\w])require\(` }],
    [/(?:inline|dynamic) imports/, { files: JAVASCRIPT, code: String.raw`\bimport\(` }],
    [/inline styles/, { files: '*.{tsx,jsx}', code: String.raw`\bstyle=\{\{` }],
    [
      /empty catch(?: blocks?)?|catch block empty/,
      { files: SOURCE, text: String.raw`\bcatch\s*(?:\([^)]*\))?\s*\{\s*\}` },
    ],
    [/(?:wildcard|star) imports?/, { files: '*.{py,java,kt}', code: String.raw`\bimport (?:[\w.]+\.)?\*` }],
    [/bare except:?(?: clauses?| blocks?)?|except:/, { files: PYTHON, code: String.raw`\bexcept\s*:` }],
    [/print(?:\(\))?(?: statements?| calls?)?/, { files: PYTHON, code: String.raw`(?:^|[^.\w])print\(` }],
    [/(?:# ?)?type: ?ignore(?: comments?)?/, { files: PYTHON, text: String.raw`#\s*type:\s*ignore` }],
    [/\.?unwrap(?:\(\))?(?: calls?)?/, { files: RUST, code: String.raw`\.unwrap\(\)` }],
    [/\.?expect\(\)/, { files: RUST, code: String.raw`\.expect\(` }],
    [/unsafe(?: code| blocks?| rust)?/, { files: RUST, code: String.raw`\bunsafe\s*(?:\{|fn\b|impl\b)` }],
    [/panic(?:s|\(\))?/, { files: '*.go', code: String.raw`\bpanic\(` }],
    [/async(?: code)?/, { files: SOURCE, code: String.raw`\basync\s` }],
    [/\.only(?:\(\))?/, { files: JAVASCRIPT, code: String.raw`\b(?:it|test|describe)\.only\(` }],
    [/\.skip(?:\(\))?/, { files: JAVASCRIPT, code: String.raw`\b(?:it|test|describe)\.skip\(` }],
    [/console\.log(?:\(\))?/, { files: JAVASCRIPT, code: String.raw`\bconsole\.log\(` }],
    [/@ts-ignore/, { files: JAVASCRIPT, text: '@ts-ignore' }],
    [/eslint-disable(?: comments?)?/, { files: JAVASCRIPT, text: 'eslint-disable' }],
    [/(?:todo|TODO)s?(?: comments?)?/, { files: SOURCE, text: String.raw`(?://|#)\s*TODO\b` }],
    [
      /hard-?coded (?:hex )?colou?rs?(?: values)?/,
      {
        files: '*.{tsx,jsx}',
        text: String.raw`(?i)(?:color|background|fill|stroke)\w*[:=] ?["']#[0-9a-f]{3}|-\[#[0-9a-f]{3}`,
      },
    ],
    [/emojis?/, { files: SOURCE, text: EMOJI }],
  ] as [RegExp, Construct][]
).map(([wording, construct]) => [whole(wording), construct] as const)

const OPENING = /^(?:(?:the|an?|explicit|raw|plain|new) )+/
const GO_PACKAGE = /^[a-z.]+\.(?:com|org|io|in|dev)(?:\/[\w.-]+)+$/
/** A longer snippet is an example of something wider. */
const MAX_SNIPPET_CHARS = 40

/** A ban on the construct that a noun phrase names, or nothing if it names none. */
export function banCode(phrase: string, setting: Setting, directive: Directive): Binding[] | undefined {
  const { names, instead, topic } = directive
  const name = nameIn(phrase, names)
  const said = spelled(phrase.replace(/^any (?!types?$)/, ''), names).replace(OPENING, '')
  const construct =
    lookUp(CONSTRUCTS, said) ??
    (name && (lookUp(CONSTRUCTS, name.text) ?? (isRemark(directive) ? undefined : literal(name, phrase))))
  if (!construct) return undefined
  const { files, ...limit } = construct
  // The right way would be held too.
  if (instead?.kind === 'code' && name && instead.text.includes(name.text.replace(/\(\)$/, '('))) return []
  // In an entry about some files, the rule is for those.
  const entry = namesIn(topic, names).flatMap(({ kind, text }) => (kind === 'path' ? toGlob(text) : []))
  const folders = setting.changes?.length ? setting.changes : (setting.within ?? (entry.length > 0 ? entry : undefined))
  const tests = setting.tests ?? (/^\.?(?:unwrap|expect|panic)/.test(said) && files !== SOURCE ? 'spared' : undefined)
  const inFolders = folders && files === SOURCE
  const scope = inFolders ? undefined : (folders ?? (tests === 'only' ? TESTS : undefined))
  const except: ActionPattern[] = [
    ...(tests === 'spared' ? [{ change: TESTS }, ...(files === RUST ? [{ code: RUST_TEST }] : [])] : []),
    // The file that wraps a thing has to use it.
    ...(instead?.kind === 'path' && !GO_PACKAGE.test(instead.text) ? [{ change: toGlob(instead.text) }] : []),
  ]
  return [
    {
      type: 'check',
      when: { change: inFolders ? oneOrMore(folders) : files, ...limit },
      ...(except.length > 0 && { except: oneOrMore(except) }),
      ...(scope && { within: oneOrMore(scope) }),
      ...(setting.asked && { asked: true }),
    },
  ]
}

export function banImport(name: string): Binding {
  const text = String.raw`\b(?:from|import|use|require\()\s*["']?${escapeRegex(name)}(?:["'\s.:;/]|$)`
  return { type: 'check', when: { change: SOURCE, text } }
}

/** A snippet is looked for as it is written, up to its first placeholder. */
function literal({ kind, text }: Name, phrase: string): Construct | undefined {
  if (GO_PACKAGE.test(text)) return { files: '*.go', text: `"${escapeRegex(text)}"` }
  const isIdentifier = kind === 'word' && /[a-z][A-Z]|_/.test(text) && !/case$/i.test(text)
  if ((kind !== 'code' && !isIdentifier) || text.length > MAX_SNIPPET_CHARS || /\b(?:foo|bar|xxx)\b/i.test(text))
    return undefined
  const start = text
    .replace(/(?<=\()\)$|(?:\.{3}|…|\*|<\w+>$).*/, '')
    .replace(/^((?:Optional|Union|List|Dict|Tuple|Set)\[).*/, '$1')
  const isComment = /^(?:\/\/|# |\/\*|@ts-)/.test(start)
  if (!/\w{3}/.test(start) || (!isComment && /\w \w+ \w/.test(start))) return undefined
  const regex = `${/^\w/.test(start) ? '\\b' : ''}${escapeRegex(start)}${/\w$/.test(text) && start === text ? '\\b' : ''}`
  const files = /^#!?\[|!\(?$/.test(start) ? RUST : /^[A-Z]\w+\[$/.test(start) ? PYTHON : SOURCE
  return isComment || isMarker(phrase) || /["']/.test(start) ? { files, text: regex } : { files, code: regex }
}

function isMarker(phrase: string): boolean {
  return /\b(?:comments?|markers?)$/.test(phrase)
}
