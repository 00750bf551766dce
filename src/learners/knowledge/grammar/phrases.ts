// The parts that every production is built from: noun phrases and lists. They match templates (see `tokens.ts`).
// A bounded repeat such as `{0,3}` is compiled as that many copies, which would make every production slow to start.

import type { OneOrMore } from '../../../events/bindings.js'
import { isFunctionWord, pattern } from '../language/lexicon.js'
import type { Name } from './names.js'

const MODIFIER = pattern`the|an?|any|all|our|your|new|plain|raw|bare|direct|explicit|old|legacy|deprecated|global|system
  |(?:auto-?)?generated|vendored|existing|migration|real|local|actual|root(?:-level)?|top-level`
const CONTAINER = pattern`(?:files?|anything|everything|code|contents?|output|artifacts|(?:(?:auto-?)?generated|translated|compiled|vendored) (?:[a-z]+ )?[a-z]+)(?: (?:in|under|inside|within|of|from|matching|ending (?:in|with)))`
const HEAD = pattern`commands?|cli|binary|scripts?|tools?|flags?|options?|files?|director(?:y|ies)|dirs?|folders?|tree|types?
  |statements?|calls?|comments?|markers?|keywords?|code|blocks?|macros?|functions?|methods?|class|attributes?|annotations?
  |directives?|assertions?|casts?|library|package|crate|module|trailers?|lines?|footers?|tags?|contents?|usage|syntax|dependency`

/** One name with the words around it: `the N0 flag`, `any generated files under N1`. */
export const ONE = pattern`(?:${MODIFIER} )*(?:${CONTAINER} (?:${MODIFIER} )*)?N\d+(?: ${HEAD})*`
export const AND_OR = /,? (?:or|nor|and) |, /
export const MANY = pattern`${ONE}(?:${AND_OR}${ONE})*`

export const RUN = 'use|run|call|execute|invoke|do|type|try|using|running|calling|executing|invoking|doing'
export const PASS = 'pass|use|add|include|specify|set|supply|append|give|passing|using|adding|setting'

export const NEVER = pattern`(?:(?:you|we|agents?|claude|ai(?: agents)?) )?(?:never|do not|don'?t|(?:must|should|may|can|shall) ?(?:not|never)|mustn't|shouldn't|can't
  |(?:must |should |always )?avoid|stop(?= (?:force[- ])?\w+ing)|quit|no more|no|refrain from|(?:are|is) not allowed to|under no circumstances(?: should you)?
  |i (?:don't|never) want you(?: to)?)`
export const ALWAYS = pattern`(?:(?:you|we|i|agents?|claude|contributors) )?(?:(?:always|only|also|first|then|must|should|need to|have to|want to
  |it(?:'s| is) (?:required|mandatory|important|essential|critical) (?:to|that you)|make sure(?: to| you)|be sure to|remember to|(?:don't|do not|never) forget to) )*`
/** With one of these words, a step is owed only sometimes, or is one example of several. */
export const HEDGE = pattern`\b(?:optional\w*|recommended|consider|may|might|can|could|ideally|prefer\w*|try|e\.g|such as|like|for example|relevant|affected|appropriate|applicable|related|targeted
  |as needed|necessary|possible|not|never|don't|only|either|large|significant|substantial|major|non-trivial|specific|smallest|narrowest|skip|alternatively|if|when|unless)\b`
export const PRONOUN = pattern`^(?:it|them|(?:this|that|these|those)(?: (?:files?|director(?:y|ies)|folders?|commands?|one))?|(?:anything|files) (?:t?here|in it|inside))$`
export const ROOT = pattern`(?:the )?(?:(?:repo|repository|project|workspace|monorepo) )?root(?: directory| folder| of the \w+)?`

const IS_ONE = whole(ONE)
const IS_MANY = whole(MANY)
/** `destructive commands such as N0` is about `N0`. */
const KIND_OF = /^(?:[a-z-]+ |N\d+ (?=commands|operations)){1,5}?(?:such as|like|including|namely) (?=(?:the )?N\d)/

const AND_SO_ON =
  /,? etc\.?$|,? (?:or|and) (?:any )?(?:similar|variations?|variants?|equivalents?)\b(?: (?:of N\d+|[a-z]+s))*$/

/** A pattern that must match a whole text. */
export function whole(wording: RegExp): RegExp {
  return new RegExp(`^(?:${wording.source})$`)
}

export function isNames(template: string): boolean {
  return hasName(template) && IS_MANY.test(template)
}

export function hasName(template: string): boolean {
  return /\bN\d/.test(template)
}

export function namesIn(template: string | undefined, names: readonly Name[]): Name[] {
  return Array.from(template?.matchAll(/N(\d+)/g) ?? []).flatMap(([, at]) => names[Number(at)] ?? [])
}

/** The name that a noun phrase is about, if it has only words that change nothing. */
export function nameIn(member: string, names: readonly Name[]): Name | undefined {
  const phrase = withoutKind(member)
  return IS_ONE.test(phrase) ? namesIn(phrase, names)[0] : undefined
}

function withoutKind(member: string): string {
  const kind = KIND_OF.exec(member)?.[0]
  return kind && isPlain(kind.replace(/(?:such as|like|including|namely) $|N\d+/g, ''))
    ? member.slice(kind.length)
    : member
}

/** A template with its names written out, for looking it up in a table of wordings. */
export function spelled(template: string, names: readonly Name[]): string {
  return template.replace(/N(\d+)/g, (_, at) => names[Number(at)]?.text ?? '')
}

/**
 * Reads each member of a list, and skips the plain noun phrases that mean nothing to `read`. Any other unknown member
 * may own those after it, as in `URLs in X or Y`, and as the last it may limit them all, as in `X or Y on Fridays`.
 */
export function readList<T>(list: string, read: (member: string) => T[] | undefined, separator = AND_OR): T[] {
  const members = list.replace(AND_SO_ON, '').split(separator)
  const results = members.map((member) => read(member) ?? (IS_ONE.test(member) || isPlain(member) ? [] : undefined))
  if (!results.at(-1)) return []
  const unknown = results.indexOf(undefined)
  return results.slice(0, unknown < 0 ? undefined : unknown).flatMap((result) => result ?? [])
}

function isPlain(phrase: string): boolean {
  const words = phrase.split(' ').filter((word) => !/^(?:the|an?|any|all|other|your|)$/.test(word))
  return words.length <= 4 && !words.some((word) => isFunctionWord(word) || /^(?:yet|N\d+)$/.test(word))
}

/** The value of the first row whose wording matches. */
export function lookUp<T>(table: readonly (readonly [RegExp, T])[], text: string): T | undefined {
  return table.find(([wording]) => wording.test(text))?.[1]
}

/** A list as people write it in a binding: without repeats, and without brackets if it has one member. */
export function oneOrMore<T>(values: readonly T[]): OneOrMore<T> {
  const list = unique(values)
  return list.length === 1 ? (list[0] as T) : list
}

export function unique<T>(values: readonly T[]): T[] {
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()]
}
