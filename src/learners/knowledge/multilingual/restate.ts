// Restates a plain ban from another language in English, for the English grammar to bind. Word order differs between
// languages, so a clause is read as a set: one list of names, a verb, and at most one negation.

import { gloss, type Token, vocabulariesFor } from './gloss.js'
import type { Vocabulary } from './vocabulary.js'

/** The text around a sentence. */
export interface Surroundings {
  /** The heading or lead-in of its list. */
  lead?: string
  previous?: string
  next?: string
}

export interface Restatement {
  /** One English sentence for each ban. */
  rules: string[]
  /** The words show that it is meant for more than the task at hand. */
  lasting: boolean
  /** The offset at which the sentence goes on to its reason. */
  reasonAt?: number
  /** The neighbour that says what to use in its place. */
  choiceIn?: 'previous' | 'next'
  /** The next sentence gives the reason. */
  reasonIsNext?: boolean
  /** It is a ban only because of its lead-in. */
  needsLead?: boolean
}

/** A clause in which every word is known. */
interface Clause {
  /** A `contrast` is the "not Y" of "X, not Y", and is a ban only beside its X. */
  type: 'ban' | 'contrast' | 'choice'
  verbs: Token['role'][]
  names: string[]
  branches: string[]
}

/** A longer list is a reference, not a rule. */
const MAX_NAMES = 12

const VERBS: Token['role'][] = ['use', 'run', 'edit', 'commit', 'push', 'force']
const NEGATIONS: Token['role'][] = ['not', 'never', 'forbidden', 'insteadOfNext', 'insteadOfLast']
const LIMITS: Token['role'][] = ['condition', 'exception']
const KNOWN: Token['role'][] = [...VERBS, ...NEGATIONS, 'name', 'branch', 'or', 'comma', 'rather', 'always', 'lasting']

/** Undefined unless the sentence is a ban with no condition and no exception. */
export function restate(sentence: string, around: Surroundings = {}): Restatement | undefined {
  if (/[?？]\s*$/.test(sentence)) return undefined
  for (const vocabulary of vocabulariesFor(`${around.lead ?? ''} ${sentence}`)) {
    const restated = restateFrom(vocabulary, sentence, around)
    if (restated) return restated
  }
  return undefined
}

function restateFrom(vocabulary: Vocabulary, sentence: string, around: Surroundings): Restatement | undefined {
  const [tokens = [], lead = [], previous = [], next = []] = [sentence, around.lead, around.previous, around.next].map(
    (text) => gloss(text ?? '', vocabulary),
  )
  if (has(lead, ...LIMITS) || has(tokens, 'exception') || has(next, 'exception')) return undefined

  // A reason that follows the ban may say anything, so it is not read.
  const reasonAt = reasonStart(tokens)
  const stated = tokens.filter(({ start }) => start < (reasonAt ?? Number.POSITIVE_INFINITY))
  if (has(stated, 'condition')) return undefined
  const said = stated.slice(stated.findIndex(({ role }) => role === 'therefore') + 1)
  const clauses = leadingClauses(said)
  const inherited = banFromLead(lead, said)
  const choices = inherited ? [] : clauses.filter(({ type }) => type === 'choice')
  const bans = inherited
    ? [inherited]
    : clauses.filter(({ type }) => type === 'ban' || (type === 'contrast' && choices.length > 0))

  const nearby = { next: wholeChoice(next), previous: wholeChoice(previous) }
  const choiceIn = choices.length > 0 ? undefined : (['next', 'previous'] as const).find((side) => nearby[side])
  const choice = choiceIn ? nearby[choiceIn] : choices.findLast(({ names }) => names.length > 0)
  const rules = bans.flatMap((ban) => toEnglish(ban, bans.length === 1 ? choice : undefined))
  if (rules.length === 0 || rules.length > MAX_NAMES) return undefined

  const reasonIsNext = reasonAt === undefined && [next[0], next.at(-1)].some((token) => token?.role === 'because')
  const explained = reasonIsNext || has(tokens, 'because', 'therefore')
  const lasting = explained || Boolean(choice) || has(said, 'never', 'forbidden', 'lasting')
  return { rules, lasting, reasonAt, choiceIn, reasonIsNext, needsLead: Boolean(inherited) }
}

/** In Japanese and Korean, the word that marks a reason may end it. */
function reasonStart(tokens: Token[]): number | undefined {
  const at = tokens.findIndex(({ role }) => role === 'because')
  if (at < 0 || at < tokens.length - 1) return tokens[at]?.start
  const comma = tokens.findLastIndex(({ role, text }) => role === 'break' || role === 'comma' || text === '、')
  return tokens[comma + 1]?.start
}

/** The clauses before the first that is unknown. That one may limit those that follow: "in production, ...". */
function leadingClauses(tokens: Token[]): Clause[] {
  // A name as a label is a place: "`web/`: ...".
  if (isListed(tokens[0]) && /[:：]/.test(tokens[1]?.text ?? '')) return []
  const clauses = splitClauses(tokens).map(readClause)
  const unknown = clauses.indexOf(undefined)
  return clauses.slice(0, unknown < 0 ? undefined : unknown).filter((clause) => clause !== undefined)
}

function splitClauses(tokens: Token[]): Token[][] {
  const clauses: Token[][] = [[]]
  tokens.forEach((token, index) => {
    const { role } = token
    const isJoiner = role === 'comma' || role === 'or'
    const joinsList = isJoiner && isListed(tokens[index - 1]) && isListed(tokens[index + 1])
    // After a name, the ideographic comma continues a list. Elsewhere it is the Japanese comma.
    const isComma = role === 'comma' || (token.text === '、' && !isListed(tokens[index - 1]))
    const separates = role === 'break' || (isComma && !joinsList)
    if (separates || role === 'insteadOfNext' || role === 'rather') clauses.push([])
    if (!separates) clauses.at(-1)?.push(token)
    if (role === 'insteadOfLast') clauses.push([])
  })
  return clauses.filter((clause) => clause.length > 0)
}

function readClause(tokens: Token[]): Clause | undefined {
  if (!tokens.every(({ role }) => KNOWN.includes(role))) return undefined
  const texts = (role: Token['role']): string[] => tokens.filter((token) => token.role === role).map(({ text }) => text)
  const negations = tokens.filter(({ role }) => NEGATIONS.includes(role))
  if (negations.length > 1 || (negations.length === 1 && has(tokens, 'always')) || !hasOneList(tokens)) return undefined

  // With no verb, "X not" is a report that X is missing or broken.
  if (tokens.at(-1)?.role === 'not' && !has(tokens, ...VERBS)) return undefined

  const isContrast = has(tokens, 'insteadOfNext', 'insteadOfLast')
  return {
    type: isContrast ? 'contrast' : negations.length === 1 ? 'ban' : 'choice',
    verbs: VERBS.filter((verb) => has(tokens, verb)),
    names: texts('name'),
    branches: texts('branch').map((branch) => branch.replaceAll('`', '')),
  }
}

/** Two lists would be a thing and its place, as in "the `version` of `package.json`". */
function hasOneList(tokens: Token[]): boolean {
  const shape = tokens.map(symbolOf).join('')
  // These may be two clauses: "use X and Y is banned", "no X, Y is to be used".
  if (/v.*n[,&]n.*-|-.*n,nv/.test(shape)) return false
  return /^[^n,&]*(?:n(?:[,&]n)*)?[^n,&]*$/.test(shape.replace(/v&v/g, 'v'))
}

function symbolOf({ role }: Token): string {
  if (role === 'name' || role === 'branch') return 'n'
  if (role === 'comma' || role === 'or') return role === 'or' ? '&' : ','
  return VERBS.includes(role) ? 'v' : NEGATIONS.includes(role) ? '-' : '.'
}

/** An item that only names things, under a lead-in such as "Never run these:". */
function banFromLead(lead: Token[], tokens: Token[]): Clause | undefined {
  const [ban, ...others] = splitClauses(lead).map(readClause)
  const [first = []] = splitClauses(tokens)
  const item = readClause(first)
  if (ban?.type !== 'ban' || others.length > 0 || ban.names.length > 0 || item?.type !== 'choice') return undefined
  const isBare = !has(first, 'use', 'run', 'always', 'rather')
  return isBare ? { ...item, type: 'ban', verbs: item.verbs.length > 0 ? item.verbs : ban.verbs } : undefined
}

/** A sentence that says to use one thing, and no more. */
function wholeChoice(tokens: Token[]): Clause | undefined {
  const [clause, ...others] = splitClauses(tokens).map(readClause)
  return clause?.type === 'choice' && clause.verbs.includes('use') && others.length === 0 ? clause : undefined
}

function toEnglish({ verbs, names, branches }: Clause, choice: Clause | undefined): string[] {
  const does = (verb: Token['role']): boolean => verbs.includes(verb)
  const gitVerbs = (['commit', 'push'] as const).filter(does)
  if (gitVerbs.length > 0 && names.length === 0) {
    const places = branches.length > 0 ? branches.map((branch) => ` to ${branch}`) : ['']
    return gitVerbs.flatMap((verb) => places.map((place) => `Never ${does('force') ? 'force-' : ''}${verb}${place}.`))
  }
  if (does('push') || does('force') || branches.length > 0) return []
  if (does('edit') || does('commit')) {
    const paths = names.map((name) => name.replaceAll('`', '')).filter((name) => /^\S*[./]\S*$/.test(name))
    return paths.map((path) => `Never ${does('edit') ? 'edit' : 'commit'} \`${path}\`.`)
  }
  const [wanted, ...more] = choice?.names ?? []
  const instead = wanted && more.length === 0 ? `, use ${wanted} instead` : ''
  return names.map((name) => `Never ${does('run') ? 'run' : 'use'} ${name}${instead}.`)
}

function isListed(token: Token | undefined): boolean {
  return token?.role === 'name' || token?.role === 'branch'
}

function has(tokens: Token[], ...roles: Token['role'][]): boolean {
  return tokens.some(({ role }) => roles.includes(role))
}
