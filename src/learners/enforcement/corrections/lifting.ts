// What a later message of the user does to a correction. A plain request or permission ends it. Words that may be one
// suspend it until the next message, because a wrong hold costs more than a missed one. Pure.

import { boundCommands, type ExpandedBinding, expandBinding, listOf } from '../../../calls/bindings/expand.js'
import {
  type ActionPattern,
  type Binding,
  type Correction,
  PATH_SUBJECTS,
  TEXT_LIMITS,
} from '../../../events/bindings.js'
import {
  commandWords,
  type Exchange,
  isRequested,
  literal,
  type Mention,
  mentionsOf,
  namesOfWords,
  pathWords,
  readable,
  toolWords,
} from '../asked.js'
import { AGREES } from '../asked-wording.js'
import {
  ALLOWS_IT,
  ASKS_OUTPUT,
  COMPLAINS,
  EDITS_IT,
  ENDS_WAIT,
  FOLLOWS_UP,
  FOR_GOOD,
  FREES_CHOICE,
  IS_ALLOWED,
  IS_STATEMENT,
  IS_UNUSABLE,
  JUST_ONCE,
  ORDERS,
  ORDERS_USE,
  ORDERS_WORK,
  OVERRULES,
  RETRACTS,
  RUNS_IT,
  SENDS_TO,
  TAKES_BACK,
  USER_TAKES_STEP,
  WAIVES,
} from './wording.js'

type Effect = 'ends' | 'suspends'

/** How a message may name what a binding is about. Names are sources of regular expressions. */
interface Subject {
  /** Its own names, such as `npm`. */
  names: string[]
  /** Verbs that mean it, such as `push`. */
  verbs?: string[]
  /** Words that it shares with other things, such as the `test` of `make test`. */
  hints?: string[]
  /** What must stand before a name for the clause to be an order. */
  order: RegExp
  /** Words for the branches that the ban is limited to. A verb alone does not ask for those. */
  branches?: string[]
}

/** A longer message does more than agree. */
const MAX_AGREEMENT_CHARS = 30
const MAX_OFFER_CHARS = 300

/** The corrections that are left after a message. */
export function afterLaterMessage(corrections: readonly Correction[], message: string): Correction[] {
  const text = readable(message)
  const [takesBack, allowsLatest] = [TAKES_BACK.test(text), ALLOWS_IT.test(text)]
  return corrections.flatMap((correction) => {
    const isLatest = correction.turn === corrections.at(-1)?.turn
    const isWithdrawn = (takesBack && !correction.isEarlier) || (allowsLatest && isLatest)
    const effect = isWithdrawn ? 'ends' : effectOn(correction, text)
    const isSuspended = effect === 'suspends' || OVERRULES.test(text) || (isLatest && ordersByPronoun(correction, text))
    return effect === 'ends' ? [] : { ...correction, isEarlier: true, isSuspended }
  })
}

/** Whether the rest of a correction's own message makes an exception: "Run npm uninstall x. Then never use npm." */
export function makesException({ bindings }: Correction, rest: string): boolean {
  const text = readable(rest).replace(JUST_ONCE, '')
  return effectOn({ bindings }, text) === 'ends'
}

/** Whether the message says yes to the agent's question about what a binding bans. */
export function agreesToBreach(binding: ExpandedBinding, { prompt, reply, followsHold }: Exchange): boolean {
  if (!AGREES.test(readable(prompt))) return false
  const offer = readable(reply?.slice(-MAX_OFFER_CHARS) ?? '')
  if (followsHold && prompt.length <= MAX_AGREEMENT_CHARS && (offer === '' || offer.includes('?'))) return true
  const names = bannedBy(binding).flatMap(({ names, verbs = [] }) => [...names, ...verbs])
  return offer.includes('?') && mentionsOf(names, offer, 'agent').some(({ stance }) => stance !== 'refuses')
}

function effectOn(
  { bindings, allowsRequests, words }: Pick<Correction, 'bindings' | 'allowsRequests' | 'words'>,
  text: string,
): Effect | undefined {
  // What was only put off is let go at the first sign that the user is content, or wants the work handed on.
  if (words && (AGREES.test(text) || ENDS_WAIT.test(text) || bindings.some((binding) => mayRequest(binding, text))))
    return 'ends'
  const effects = bindings.map(expandBinding).flatMap((binding): Effect[] => {
    const steps = mentionsOf(demandedBy(binding), text)
    if (steps.some(({ before }) => WAIVES.test(before)) || dropsReplacement(binding, text)) return ['ends']
    if (steps.some(({ before }) => USER_TAKES_STEP.test(before))) return ['suspends']
    return bannedBy(binding).flatMap((subject) => effectsOnBan(subject, text))
  })
  const isForOneTurn = JUST_ONCE.test(text) || (allowsRequests && !FOR_GOOD.test(text))
  if (effects.includes('ends') && !isForOneTurn) return 'ends'
  return effects.length > 0 ? 'suspends' : undefined
}

/** "Run it" can be obeyed with the replacement, so it suspends only a ban that has none. */
function ordersByPronoun({ bindings }: Correction, text: string): boolean {
  return bindings.map(expandBinding).some((binding) => {
    if (binding.instead !== undefined || bannedBy(binding).length === 0) return false
    return binding.when.some(({ run, change }) => (run && RUNS_IT.test(text)) || (change && EDITS_IT.test(text)))
  })
}

/** Whether the user gives up the program that they had asked for, which leaves the banned one. */
function dropsReplacement({ instead, adds }: ExpandedBinding, text: string): boolean {
  if (instead === undefined || adds) return false
  const mentions = mentionsOf([literal(instead)], text)
  return (
    FREES_CHOICE.test(text) || mentions.some(({ before, after }) => RETRACTS.test(before) || IS_UNUSABLE.test(after))
  )
}

function mayRequest(binding: Binding, prompt: string): boolean {
  return boundCommands(binding).some((command) => isRequested({ prompt }, namesOfWords(commandWords([], [command]))))
}

function effectsOnBan({ names, verbs = [], hints = [], order, branches }: Subject, text: string): Effect[] {
  const wanted = (of: string[]): Mention[] =>
    mentionsOf(of, text).filter(({ stance, before }) => stance !== 'refuses' && !COMPLAINS.test(before))
  const isOrdered = (mention: Mention, opening: RegExp): boolean =>
    IS_ALLOWED.test(mention.after) || (opening.test(mention.before) && !IS_STATEMENT.test(mention.after))
  const isFollowedUp = FOLLOWS_UP.test(text)
  const mayAsk = ({ stance, before, after }: Mention): boolean =>
    ASKS_OUTPUT.test(before) || (stance === 'requests' && (isFollowedUp || !IS_STATEMENT.test(after)))
  const targets = branches && wanted(branches)
  if (targets?.length === 0) return []
  const [named, done] = [wanted(names), wanted(verbs)]
  const orders = [...named.filter((each) => isOrdered(each, order)), ...done.filter((each) => isOrdered(each, ORDERS))]
  // In "rebase on main and push", the branch belongs to another clause.
  if (orders.some(({ after }) => !branches || mentionsOf(branches, after).length > 0)) return ['ends']
  const isHinted =
    wanted(hints).some((each) => isOrdered(each, order) || isOrdered(each, ORDERS)) ||
    targets?.some((each) => mayAsk(each) && SENDS_TO.test(each.before))
  return isHinted || [...named, ...done].some(mayAsk) ? ['suspends'] : []
}

/** The names of the steps, or of the flag, that a binding asks for. */
function demandedBy({ adds, passed, done }: ExpandedBinding): string[] {
  const commands = [...passed, ...done].flatMap(({ run }) => listOf(run))
  const words = commands.flatMap((command) => namesOfWords(commandWords([], [command])).direct)
  return [...[...listOf(adds), ...commands].map(literal), ...words]
}

function bannedBy({ when, instead, adds, passed, done }: ExpandedBinding): Subject[] {
  return adds || passed.length + done.length > 0 ? [] : when.flatMap((pattern) => subjectsOf(pattern, instead))
}

function subjectsOf(pattern: ActionPattern, instead: string | undefined): Subject[] {
  // A ban on some text is not lifted by asking for the edit or the commit that would carry it.
  const texts = TEXT_LIMITS.flatMap((field) => pattern[field] ?? [])
  if (texts.length > 0) return [{ names: texts.flatMap(wordsOfRegex).map(literal), order: ORDERS_WORK }]
  const globs = PATH_SUBJECTS.flatMap((subject) => listOf(pattern[subject]))
  const paths = globs.flatMap((glob) => pathWords(glob.replace(/\/\**$/, '').replaceAll('*', ''), pattern))
  const others = [...listOf(pattern.tool).map((tool) => toolWords(tool)[0] ?? tool), ...listOf(pattern.sql)]
  const branches = pattern.branch === undefined ? undefined : [...listOf(pattern.branch).map(literal), 'directly']
  return [
    { names: [...paths, ...others].map(literal), order: ORDERS_WORK },
    ...listOf(pattern.run).map((command) => ({ ...commandSubject(command, instead), branches })),
  ]
}

/** With a replacement, only what sets the two apart names the command: "install lodash" does not ask for npm. */
function commandSubject(command: string, instead: string | undefined): Subject {
  const words = command.split(' ')
  if (instead !== undefined) {
    const own = words.find((word) => !instead.split(' ').includes(word))
    return { names: [command, ...listOf(own)].map(literal), order: ORDERS_USE }
  }
  const { direct } = namesOfWords(commandWords(words, [command]))
  const names = [command, ...words.filter((word) => word.startsWith('--'))].map(literal)
  return { names, order: ORDERS_USE, [/^(?:git|gh) /.test(command) ? 'verbs' : 'hints']: direct }
}

/** The plain words that a regular expression looks for: `console.log` of `\bconsole\.log\(`. */
function wordsOfRegex(regex: string): string[] {
  return (
    regex
      .replace(/\\[a-z]|\[[^\]]*\]/gi, ' ')
      .replaceAll('\\', '')
      .match(/[a-z][\w.-]+\w/gi) ?? []
  )
}
