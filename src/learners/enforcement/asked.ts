// Whether the user's latest message asks for what the agent is about to do. A mention counts as a request unless its
// clause shows otherwise, because a wrong hold costs more than a missed one.

import type { Action } from '../../calls/actions/action.js'
import { listOf } from '../../calls/bindings/expand.js'
import type { ActionPattern } from '../../events/bindings.js'
import { escapeRegex } from '../../events/text/escape-regex.js'
import {
  AGREES,
  BY_THE_USER,
  CLAUSE_BREAK,
  INSISTS,
  LOOKS_BACK,
  NAMES,
  type Names,
  REFUSES,
  type Surroundings,
  VERB_ENDING,
  WANTS_DONE,
} from './asked-wording.js'

export interface Exchange {
  /** The user's latest message. */
  prompt: string
  /** The agent's message that it answers. */
  reply?: string
  /** The rule held a call in the turn that the message answers, so the agent was told to ask. */
  followsHold?: boolean
}

type Stance = 'requests' | 'refuses' | 'mentions'

/** A name in a message, with the rest of its clause. */
export interface Mention {
  stance: Stance
  before: string
  after: string
}

/** Of a long message, this many characters are read at each end. What lies between is mostly pasted. */
const END_LENGTH = 4000
/** An offer is looked for in this many characters at the end of the agent's message. */
const OFFER_LENGTH = 1500
/** How far from a name its clause is read. */
const CLAUSE_LENGTH = 80
/** Words of a command that do not say what it does. */
const GENERIC = /^(?:git|gh|npm|pnpm|yarn|bun|npx|run|exec|create|src|lib|index)$/

/** `pattern` is the `when` that the action matched, and `words` are the binding's other ways to ask. */
export function isAskedFor(
  exchange: Exchange,
  action: Action,
  pattern: ActionPattern,
  words: readonly string[],
): boolean {
  const { direct, implied } = namesOf(action, pattern)
  // "Fix the last migration" asks for an edit, though "fix the last commit" asks for no new one.
  return isRequested(exchange, { direct: [...direct, ...words.map(literal)], implied }, 'path' in action)
}

/** Whether the message asks for what has one of these names, or agrees to an offer of it. */
export function isRequested(exchange: Exchange, { direct, implied }: Names, mentionCounts = false): boolean {
  const prompt = readable(exchange.prompt)

  const stances = stancesOn(direct, prompt)
  if (stances.includes('requests')) return true
  if (mentionCounts && stances.includes('mentions')) return true
  if (stances.includes('refuses')) return false
  if (stancesOn(implied, prompt).includes('requests')) return true
  if (!AGREES.test(prompt)) return false
  const offer = normalise(exchange.reply?.slice(-OFFER_LENGTH) ?? '')
  if (exchange.followsHold && (offer === '' || offer.includes('?'))) return true
  return stancesOn([...direct, ...implied], offer, 'agent').includes('requests')
}

/** The user's own words in a message, in the form that the patterns of wordings are for. */
export function readable(message: string): string {
  return normalise(withoutPasted(shorten(message)))
}

function namesOf(action: Action, pattern: ActionPattern): Names {
  switch (action.kind) {
    case 'run': {
      const { direct, implied } = namesOfWords(commandWords(action.words, listOf(pattern.run)))
      // Asking for a pull request is not asking for a push to main.
      return { direct, implied: pattern.branch ? [] : implied }
    }
    case 'tool':
      return namesOfWords(toolWords(action.name))
    case 'sql':
      return namesOfWords([action.verb === 'delete' ? 'rm' : action.verb])
    default:
      return { direct: pathWords(action.path, pattern).map(literal), implied: [] }
  }
}

export function namesOfWords(words: string[]): Names {
  const names = words.map((word) => NAMES.get(word) ?? { direct: [literal(word).replace(/s$/, 's?')], implied: [] })
  return { direct: names.flatMap((each) => each.direct), implied: names.flatMap((each) => each.implied) }
}

/** The words that set a rule's command apart: `build` of `npm run build`, and `force` of `git push --force`. */
export function commandWords(typed: string[], commands: string[]): string[] {
  const written = commands.map((command) => command.split(/\s+/))
  const shared = (words: string[]): number => words.filter((word) => typed.includes(word)).length
  const words = written.sort((a, b) => shared(b) - shared(a) || a.length - b.length)[0] ?? typed
  const flags = words.flatMap((word) => (word === '-f' ? 'force' : (/^--([\w-]+)/.exec(word)?.[1] ?? [])))
  // People ask for these all day, without meaning their dangerous forms.
  if (flags.length > 0 && words.some((word) => word === 'commit' || word === 'push')) return flags

  const named = specificWords(words)
  if (named.includes('pr') && named.length > 1) return named.filter((word) => word !== 'pr')
  return [...(named.length > 0 ? named : [...words, ...specificWords(typed).slice(0, 1)]), ...flags]
}

function specificWords(words: string[]): string[] {
  return words
    .filter((word) => !/^-|=/.test(word))
    .flatMap((word) => word.replace(/^.*\/|\.\w+$|\*/g, '').split(':'))
    .filter((word) => word && !GENERIC.test(word))
}

/** The words of a tool's own name, less the server's: `issue` and `refund` of `mcp__shop__issueRefund`. */
export function toolWords(name: string): string[] {
  const own = name.split('__').at(-1) ?? name
  return [own, ...own.split(/[_.-]|(?=[A-Z][a-z])/)].map((word) => word.toLowerCase())
}

/** The file's name, with and without its extension, and the names that the rule's globs spell out on its path. */
export function pathWords(path: string, { read, change, create, delete: remove, commit }: ActionPattern): string[] {
  const folders = path.split('/')
  const file = folders.pop() ?? path
  const globs = [read, change, create, remove, commit].flatMap((each) => listOf(each))
  const named = folders.filter((folder) => globs.some((glob) => glob.split('/').includes(folder))).slice(-1)
  const stem = file.replace(/(?<=.)\.\w+$/, '')
  const kind = /\block\b/.test(file) ? ['lockfile', 'lock file'] : []
  return [
    file,
    ...kind,
    ...[stem, ...named].filter((word) => !GENERIC.test(word)).map((word) => word.replace(/s$/, '')),
  ]
}

/** What each mention of a name does. */
function stancesOn(names: string[], text: string, speaker?: 'user' | 'agent'): Stance[] {
  return mentionsOf(names, text, speaker).map(({ stance }) => stance)
}

export function mentionsOf(names: string[], text: string, speaker: 'user' | 'agent' = 'user'): Mention[] {
  const alternatives = names.filter(Boolean).join('|')
  if (!alternatives) return []
  const start = '(?<![a-z_]|(?:pre|post|auto|manual|un)-)(?:re-?)?'
  const end = `(?:(?<=[^a-z])|${VERB_ENDING}(?![a-z_]))`
  return [...text.matchAll(new RegExp(`(?:${start}|(?=[^ -~]))(?:${alternatives})${end}`, 'g'))].map((match) => {
    const stop = match.index + match[0].length
    const clause =
      text
        .slice(Math.max(0, match.index - CLAUSE_LENGTH), match.index)
        .split(CLAUSE_BREAK)
        .at(-1) ?? ''
    const after = text.slice(stop, stop + CLAUSE_LENGTH).split(CLAUSE_BREAK)[0] ?? ''
    const before = clause.replace(/(?:git |npm (?:run )?|[\w./-]*\/)$/, '')
    return { stance: stanceOf(before, match[0], after, speaker), before, after }
  })
}

function stanceOf(before: string, name: string, after: string, speaker: 'user' | 'agent'): Stance {
  const reads = (wording: Surroundings): boolean => wording.before.test(before) || wording.after.test(after)
  if (reads(INSISTS)) return 'requests'
  if (reads(REFUSES)) return 'refuses'
  if (/(?:tt|sh|rg|oy)ed$/.test(name) && !WANTS_DONE.test(before)) return 'mentions'
  if (speaker === 'user' && reads(BY_THE_USER)) return 'refuses'
  return reads(LOOKS_BACK) ? 'mentions' : 'requests'
}

function shorten(text: string): string {
  return text.length > 2 * END_LENGTH ? `${text.slice(0, END_LENGTH)}\n${text.slice(-END_LENGTH)}` : text
}

/** Drops quoted lines, a program's messages, and code blocks that the user does not say to run. */
function withoutPasted(text: string): string {
  const passages = text.split('```')
  const isToRun = (lead = ''): boolean =>
    !lead.trim() || /(?<!\bI )\b(?:run|execute|do)\b.{0,30}\s*$/i.test(lead.slice(-60))
  return passages
    .filter((_, index) => index % 2 === 0 || isToRun(passages[index - 1]))
    .join('\n')
    .replace(
      /^[ \t]*(?:[>$] |(?:error|fatal|hint|warning|remote):|\(use "|nothing to commit|no changes added|changes (?:not staged|to be)).*/gim,
      '',
    )
}

function normalise(text: string): string {
  return (
    fold(text)
      .replace(/[`*"]/g, '')
      .replace(/(?<=^|[\s>])\/[\w:-]+(?![\w/.])/g, (command) => command.replace(/[:-]/g, ', '))
      // One "don't" covers all of "commit, tag or push", and of "commit and push".
      .replace(/, (?=(?:\w+, ){0,3}(?:\w+ )?n?or )/g, '/')
      .replace(/(?<=commit|push|stage) (?:and|&) (?=commit|push)/g, '/')
      .trim()
  )
}

/** Lower case, with no accents and no full-width forms. */
function fold(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .replaceAll('’', "'")
    .toLowerCase()
}

export function literal(word: string): string {
  return escapeRegex(fold(word.trim()))
}
