import type { Binding } from '../../../events/bindings.js'
import { pattern } from '../language/lexicon.js'
import { isQuestion } from '../language/mood.js'
import { type Clause, parseTurn } from '../language/sentences.js'
import { matchOmission } from './cues.js'
import { areAlternatives, commandsIn, firstWord, type Mention, toTemplate } from './mentions.js'

/** What one clause says about calls. */
interface FrameMatch {
  type: Frame['type']
  commands: Mention[]
  flags: string[]
  firsts: Mention[]
  instead?: string
  /** The clause has a verb such as `run`, so an unknown name in it counts as a command. */
  runs: boolean
}

/**
 * One wording of a rule about calls. A frame must match its whole clause, so a rule with unknown words, such as
 * `on Fridays` or `unless asked`, gets no binding: a hold cannot tell whether a condition is met.
 */
interface Frame {
  type: 'forbid' | 'require' | 'order' | 'choose'
  /** Its groups are `command`, `instead`, `flag` and `first`. */
  wording: RegExp
}

const REASON = pattern`,? (?:because|since|so that|so|otherwise|or else|as it|or it|or you|or the|or(?= (?:\S+ ){1,3}(?:will|won't|fails|breaks|crashes))|to avoid|to prevent|to ensure|which) .*
  |, (?:it|it's|it'll|they|that|that's|this|the|we're|last time) .*`
/** Words that stress a rule or say that it holds everywhere. */
const EMPHASIS = pattern`(?:^(?:and|but|also|so|no,|nope,|ok|okay|oh|hey|wait,|remember,|actually),? |\b(?:please|just|directly|here|again|anymore
  |anywhere|everywhere|yourself|exclusively|manually|at all(?: times)?|from now on|going forward|in (?:the )?future|every time$|by hand
  |under any circumstances|for any reason|for anything|instead(?! of)|(?:in|for|on) (?:this|the|our) (?:repo|repository|project|codebase|monorepo))\b|,? (?:ever|always|only)$)`
const ALL_EMPHASIS = new RegExp(EMPHASIS, 'g')
const CONDITION =
  /^(?:if|when|whenever|while|unless|except|but|only (?:if|when|on|in|for)|until|during|on|in|for|inside|exceptions?)\b/
/** Limits the rule just given: `This only applies to the docs folder`. */
export const NARROWS = pattern`^(?:this|that|it)(?: rule)?(?: only (?:applies|holds|matters|goes)| (?:applies|holds|matters) only
  |(?: is|'s) (?:only|just) (?:for|in|on|when)| (?:does not|doesn't) apply)\b`
const EXCEPTION = pattern`^(?:unless|except|exceptions?|the (?:only|one) exception|but|(?:only|just|at least) (?:if|when|on|in|for))\b
  |\b(?:is|are|it's) (?:fine|ok|okay|allowed) (?:if|when|on|in|for)\b|${NARROWS}
  |^(?:if|when) .{1,80}\b(?:fine|ok|okay|allowed|go ahead)\b`
/** A reason that contains an exception, or is true only at this moment. */
const UNBINDING_REASON = / (?:unless|except) | already (?:running|up|done|installed|built)\b/
/** Flags whose command is known even if it is not named. */
const FLAG_OWNERS = new Map([['--no-verify', ['git commit', 'git push']]])

const ONE = String.raw`(?:the |a |plain |bare |raw )?C\d+(?: commands?| cli)?`
const MANY = `${ONE}(?:(?:,| or| nor| and|, or|, and| /) ${ONE}){0,8}`
const FLAG = String.raw`(?:the |a )?F\d+(?: flag| option)?`
const FLAGS = `${FLAG}(?:(?:,| or| and) ${FLAG}){0,4}`
const RUN = 'use|run|call|execute|invoke|do|type|try|using|running|calling|executing|invoking|doing'
const PASS = 'pass|use|add|include|specify|set|supply|append|give|passing|using|adding'
const NEVER = pattern`(?:(?:you|we|agents?) )?(?:never(?: ever)?|(?:do not|don'?t)(?: ever)?|(?:must|should|may|can) ?(?:not|never)|mustn't|shouldn't|can't
  |avoid|stop|quit|no more|no|refrain from|under no circumstances(?: should you)?|i (?:don't|never) want you(?: to)?)`
const ALWAYS = pattern`(?:(?:you|we|i) )?(?:(?:always|only|must|should|need to|have to|want to|make sure (?:to|you)|be sure to|remember to
  |(?:don't|do not|never) forget to) ){0,3}`
const CHOOSE = pattern`${ALWAYS}(?:${RUN}|prefer|stick (?:to|with)|go with|switch to|install with|(?:this|the|our) (?:repo|project|codebase|team) uses|we're on|it's) `
const TO = '(?:to|with|on|for|in|(?:when|whenever)(?: you)?)'
/** Purposes that cover all that a tool does, and so are no condition. */
const FOR_ALL = pattern`(?: (?:for|as|to) (?:everything|all \w+(?: \w+)?|(?:the |our |your )?(?:python |node )?(?:package|dependency) manage\w+
  |(?:install |manage |installing |managing )?(?:packages|dependencies|deps)|installs|search(?:ing)?|format(?:ting)?|lint(?:ing)?))?`
const NOT = '(?:,? (?:and |but )?(?:not|never)|,? instead of|,? rather than| over| in place of)'
const DOING = `(?:(?:you|we|any|every|each) )?(?:(?:${RUN}) )?`
const DONE = `(?:(?:you|we)(?:'ve| have)? )?(?:first |having )?(?:(?:${RUN}|ran|done) )?`

/** This adds nothing to an order, since only a success meets a prerequisite. */
const PASSES = '(?:,? and (?:make sure|ensure|check)(?: that)? it (?:passes|succeeds|is green))?'

const COMMAND = `(?<command>${ONE})`
const COMMANDS = `(?<command>${MANY})`
const INSTEAD = `(?<instead>${ONE})`
const FIRST = `(?<first>${MANY})`
const THE_FLAGS = `(?<flag>${FLAGS})`

const FRAMES: Frame[] = [
  ...frames(
    'forbid',
    pattern`${NEVER} (?:${RUN} )?${COMMANDS}${FOR_ALL}(?:,? (?:and |but )?${CHOOSE}${INSTEAD})?`,
    pattern`${CHOOSE}?${INSTEAD}${FOR_ALL}${NOT} (?:${RUN} |with )?${COMMANDS}${FOR_ALL}`,
    pattern`${CHOOSE}${INSTEAD}${FOR_ALL},? (?:and |but )?${NEVER} (?:${RUN} )?${COMMANDS}`,
    pattern`(?:instead of|rather than|not) (?:${RUN} )?${COMMANDS},? ${CHOOSE}?${INSTEAD}`,
    pattern`we(?:'ve| have)? (?:switched|moved|migrated) from ${COMMANDS} to ${INSTEAD}`,
    pattern`(?:${RUN} )?${COMMANDS} (?:(?:is|are) (?:strictly )?(?:banned|forbidden|prohibited|not allowed|off[- ]limits)
      |(?:must|should) (?:not|never) be (?:run|used))`,
    pattern`${NEVER} (?:${RUN} )?${COMMAND} with ${THE_FLAGS}`,
    pattern`${NEVER} ${PASS} ${THE_FLAGS}(?: ${TO} (?:${RUN} )?${COMMANDS})?`,
  ),
  ...frames(
    'require',
    pattern`${ALWAYS}(?:${PASS}|don't forget|remember) ${THE_FLAGS}(?: ${TO} (?:${RUN} )?${COMMANDS})?`,
    pattern`${ALWAYS}(?:${RUN} )?${COMMANDS} with ${THE_FLAGS}`,
    pattern`${NEVER} (?:${RUN} )?${COMMANDS} without (?:${PASS} )?${THE_FLAGS}`,
    pattern`${COMMANDS} (?:always )?(?:needs|requires|(?:must|should|has to) (?:always )?(?:have|get|include|(?:be )?(?:run|called|used) with)) ${THE_FLAGS}`,
    pattern`${TO} (?:${RUN} )?${COMMANDS},? ${ALWAYS}${PASS} ${THE_FLAGS}`,
    pattern`${THE_FLAGS} is (?:always )?(?:required|mandatory) ${TO} (?:${RUN} )?${COMMANDS}`,
  ),
  ...frames(
    'order',
    pattern`${ALWAYS}(?:${RUN} )?${FIRST}(?: first)?${PASSES},? (?:before|prior to) ${DOING}${COMMANDS}`,
    pattern`(?:before|prior to) ${DOING}${COMMANDS},? ${ALWAYS}(?:${RUN} )?${FIRST}(?: first)?${PASSES}(?: before ${ONE})?`,
    pattern`${NEVER} (?:${RUN} )?${COMMANDS} (?:without|until|unless|before) ${DONE}${FIRST}(?: first| passes| has (?:run|passed)| succeeds)?`,
    pattern`(?:only (?:${RUN} )?|${RUN} (?=C\d+ only))${COMMANDS} (?:only )?(?:after|once) ${DONE}${FIRST}(?: passes| has (?:run|passed)| succeeds)?`,
    pattern`${FIRST} (?:(?:must|should|has to|needs to) (?:always )?(?:be )?(?:run|come|pass|happen)|(?:always )?(?:comes|goes|runs)) before ${DOING}${COMMANDS}`,
    pattern`${ALWAYS}(?:${RUN} )?${FIRST} first,? (?:and )?(?:only )?then (?:${RUN} )?${COMMAND}`,
  ),
  ...frames('choose', pattern`${CHOOSE}${INSTEAD}${FOR_ALL}`),
]

/**
 * What a rule means for calls: "use pnpm, not npm", "never run X", "always pass --flag to X", "X before Y".
 * A rule with a condition ("on Fridays", "unless asked") gives none, because its holds would often be wrong.
 *
 * @param about The command under discussion, for a rule that names only a flag.
 */
export function extractBindings(text: string, about?: string): Binding[] {
  const clauses = parseTurn({ text, session: '', turn: 0 }).flatMap((sentence) => sentence.clauses)
  const matches = clauses.map(({ phrase, sentence }, index) => {
    const match = isQuestion(sentence.phrase.norm) ? undefined : matchFrame(phrase.text)
    return match && !isQualified(clauses, index) ? match : undefined
  })
  if (!matches.some(Boolean)) return []
  const context = about ? [about] : [...new Set(clauses.flatMap(({ phrase }) => commandsIn(phrase.text)))]
  const bindings = matches.flatMap((match, index) =>
    match ? toBindings(match, [matches[index + 1], matches[index - 1]], context) : [],
  )
  return uniqueBindings(bindings).filter((binding) => !forbidsOwnAdvice(binding, text))
}

function matchFrame(text: string): FrameMatch | undefined {
  const template = toTemplate(text)
  if (template.mentions.length === 0) return undefined
  const clause = coreClause(template.text)
  const named = (group = ''): Mention[] =>
    Array.from(group.matchAll(/[CF](\d+)/g)).flatMap(([, at]) => template.mentions[Number(at)] ?? [])
  for (const { type, wording } of FRAMES) {
    const groups = wording.exec(clause)?.groups
    if (!groups) continue
    // Either of `A or B before C` will do, and a binding for each would demand both.
    if (/ (?:or|\/) /.test(groups.first ?? '')) return undefined
    return {
      type,
      commands: named(groups.command),
      firsts: named(groups.first),
      flags: named(groups.flag).map(({ words }) => words),
      instead: named(groups.instead)[0]?.words,
      runs: /\b(?:run|running|execute)\b/.test(clause),
    }
  }
  return undefined
}

function coreClause(template: string): string {
  const unbracketed = template
    .replace(/ \( ((?:not|never) [^()]{1,80}) \)/g, ', $1')
    .replace(/ \( ([^()]{1,400}) \)/g, (aside, inner: string) => (CONDITION.test(inner) ? aside : ''))
  return unbracketed
    .replace(REASON, '')
    .replace(ALL_EMPHASIS, '')
    .replace(/ {2,}/g, ' ')
    .replace(/ (?=,)|^[ ,]+|[ ,]{1,4}$/g, '')
}

/** Whether a neighbouring clause narrows this one: `On Fridays: ...` before it, or `Unless ...` after. */
function isQualified(clauses: readonly Clause[], index: number): boolean {
  const { sentence, phrase } = clauses[index] as Clause
  const [before, after] = [clauses[index - 1], clauses[index + 1]]
  const narrows = (norm: string): boolean => CONDITION.test(coreClause(norm))
  if (UNBINDING_REASON.test(REASON.exec(phrase.topLevel)?.[0] ?? '')) return true
  if (before?.sentence === sentence && narrows(before.phrase.norm)) return true
  if (sentence.intro && narrows(sentence.intro.cut().norm)) return true
  if (after?.sentence.block !== sentence.block || matchOmission(after.phrase)) return false
  return EXCEPTION.test(after.phrase.norm)
}

function toBindings(match: FrameMatch, neighbours: (FrameMatch | undefined)[], context: readonly string[]): Binding[] {
  const { type, flags, runs } = match
  const instead = match.instead ?? neighbours.find((other) => other?.type === 'choose')?.instead
  const certain = ({ sure, words }: Mention): boolean => sure || runs || areAlternatives(words, instead ?? '')
  const commands = match.commands.filter(certain).map(({ words }) => words)
  const implied = (flag: string): readonly string[] => (context.length === 1 ? context : (FLAG_OWNERS.get(flag) ?? []))
  const owners = (flag: string): readonly string[] => (match.commands.length > 0 ? commands : implied(flag))
  if (type === 'order') {
    const firsts = match.firsts.filter(certain)
    return commands.flatMap((before) => firsts.map(({ words }): Binding => ({ type, first: words, before })))
  }
  if (type === 'require') return flags.flatMap((flag) => owners(flag).map((command) => ({ type, command, flag })))
  if (type === 'choose') return []
  if (flags.length === 0) return commands.flatMap((command) => forbid(command, instead))
  return flags.flatMap((flag) =>
    owners(flag).flatMap((command) => forbid(command.includes(flag) ? command : `${command} ${flag}`, undefined)),
  )
}

function forbid(command: string, instead: string | undefined): Binding[] {
  if (!instead) return [{ type: 'forbid', command }]
  const wanted = instead.split(' ')
  const unwanted = command.split(' ')
  if (firstWord(command) !== firstWord(instead) || !unwanted.every((word) => wanted.includes(word))) {
    return [{ type: 'forbid', command, instead }]
  }
  // The right call contains the wrong one, so forbidding would hold both.
  const extra = wanted.filter((word) => !unwanted.includes(word) && word !== '--')
  if (extra.every((word) => word.startsWith('-'))) return extra.map((flag) => ({ type: 'require', command, flag }))
  return instead.startsWith(`${command} `) ? [] : [{ type: 'forbid', command, instead }]
}

/** Forbidding `pytest` would also hold the `pytest -k unit` that the same words go on to ask for. */
function forbidsOwnAdvice(binding: Binding, text: string): boolean {
  if (binding.type !== 'forbid' || binding.instead) return false
  const advice = [...text.matchAll(/[,;.—] (?:just |so )?(?:run|use) `?([^`,;\n]{1,200})/gi)]
  return advice.some(([, words]) => commandsIn(`run ${words}`)[0]?.startsWith(`${binding.command} `))
}

export function uniqueBindings(bindings: readonly Binding[]): Binding[] {
  return [...new Map(bindings.map((binding) => [JSON.stringify(binding), binding])).values()]
}

function frames(type: Frame['type'], ...wordings: RegExp[]): Frame[] {
  return wordings.map(({ source }) => ({ type, wording: new RegExp(`^(?:${source})$`) }))
}
