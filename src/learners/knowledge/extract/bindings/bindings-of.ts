import type { Binding } from '../../types.js'
import { type Clause, clausesOf } from '../grammar/clauses.js'
import { isQuestion } from '../grammar/mood.js'
import { pattern } from '../grammar/words.js'
import { readOmission } from '../lessons/conditions.js'
import { readTurn } from '../read.js'
import { FRAMES, type Frame } from './frames.js'
import { commandsIn, type Mention, mayMention, templateOf } from './mentions.js'
import { areRivals, programOf } from './programs.js'

/** What one clause says about calls. */
interface Match {
  type: Frame['type']
  commands: Mention[]
  flags: string[]
  firsts: Mention[]
  instead?: string
  /** The clause speaks of running, which makes a command of an unknown name. */
  runs: boolean
}

const REASON = pattern`,? (?:because|since|so that|so|otherwise|or else|as it|or it|or you|or the|or(?= (?:\S+ ){1,3}(?:will|won't|fails|breaks|crashes))|to avoid|to prevent|to ensure|which) .*
  |, (?:it|it's|it'll|they|that|that's|this|the|we're|last time) .*`
/** Words that stress a rule or say that it holds everywhere. */
const STRESS = pattern`(?:^(?:and|but|also|so|no,|nope,|ok|okay|oh|hey|wait,|remember,|actually),? |\b(?:please|just|directly|here|again|anymore
  |anywhere|everywhere|yourself|exclusively|manually|at all(?: times)?|from now on|going forward|in (?:the )?future|every time$|by hand
  |under any circumstances|for any reason|for anything|instead(?! of)|(?:in|for|on) (?:this|the|our) (?:repo|repository|project|codebase|monorepo))\b|,? (?:ever|always|only)$)`
const EVERY_STRESS = new RegExp(STRESS, 'g')
const CONDITION =
  /^(?:if|when|whenever|while|unless|except|but|only (?:if|when|on|in|for)|until|during|on|in|for|inside|exceptions?)\b/
/** Limits the rule just given: `This only applies to the docs folder`. */
export const NARROWS = pattern`^(?:this|that|it)(?: rule)?(?: only (?:applies|holds|matters|goes)| (?:applies|holds|matters) only
  |(?: is|'s) (?:only|just) (?:for|in|on|when)| (?:does not|doesn't) apply)\b`
const EXCEPTION = pattern`^(?:unless|except|exceptions?|the (?:only|one) exception|but|(?:only|just|at least) (?:if|when|on|in|for))\b
  |\b(?:is|are|it's) (?:fine|ok|okay|allowed) (?:if|when|on|in|for)\b|${NARROWS}
  |^(?:if|when) .{1,80}\b(?:fine|ok|okay|allowed|go ahead)\b`
/** A reason that holds an exception, or is true only at this moment. */
const UNBINDING_REASON = / (?:unless|except) | already (?:running|up|done|installed|built)\b/
/** Flags that belong to one well-known command even when it goes unsaid. */
const OWNERS = new Map([['--no-verify', ['git commit', 'git push']]])

function bare(template: string): string {
  const unbracketed = template
    .replace(/ \( ((?:not|never) [^()]{1,80}) \)/g, ', $1')
    .replace(/ \( ([^()]{1,400}) \)/g, (aside, inner: string) => (CONDITION.test(inner) ? aside : ''))
  return unbracketed
    .replace(REASON, '')
    .replace(EVERY_STRESS, '')
    .replace(/ {2,}/g, ' ')
    .replace(/ (?=,)|^[ ,]+|[ ,]{1,4}$/g, '')
}

function matchOf(text: string): Match | undefined {
  const template = templateOf(text)
  if (template.mentions.length === 0) return undefined
  const clause = bare(template.text)
  const named = (group = ''): Mention[] =>
    Array.from(group.matchAll(/[CF](\d+)/g)).flatMap(([, at]) => template.mentions[Number(at)] ?? [])
  for (const { type, wording } of FRAMES) {
    const groups = wording.exec(clause)?.groups
    if (!groups) continue
    // Either of `A or B before C` will do, and a binding for each would demand both.
    if (/ (?:or|\/) /.test(groups.first ?? '')) return undefined
    const [commands, firsts, flags] = [
      named(groups.command),
      named(groups.first),
      named(groups.flag).map(({ words }) => words),
    ]
    return {
      type,
      commands,
      firsts,
      flags,
      instead: named(groups.instead)[0]?.words,
      runs: /\b(?:run|running|execute)\b/.test(clause),
    }
  }
  return undefined
}

/** Whether a neighbouring clause narrows this one: `On Fridays: ...` before it, or `Unless ...` after. */
function isQualified(clauses: readonly Clause[], index: number): boolean {
  const { sentence, phrase } = clauses[index] as Clause
  const [before, after] = [clauses[index - 1], clauses[index + 1]]
  const narrows = (shape: string): boolean => CONDITION.test(bare(shape))
  if (UNBINDING_REASON.test(REASON.exec(phrase.outline)?.[0] ?? '')) return true
  if (before?.sentence === sentence && narrows(before.phrase.shape)) return true
  if (sentence.intro && narrows(sentence.intro.cut().shape)) return true
  if (after?.sentence.block !== sentence.block || readOmission(after.phrase)) return false
  return EXCEPTION.test(after.phrase.shape)
}

function forbid(command: string, instead: string | undefined): Binding[] {
  if (!instead) return [{ type: 'forbid', command }]
  const wanted = instead.split(' ')
  const unwanted = command.split(' ')
  if (programOf(command) !== programOf(instead) || !unwanted.every((word) => wanted.includes(word))) {
    return [{ type: 'forbid', command, instead }]
  }
  // The right call contains the wrong one, so forbidding would hold both.
  const extra = wanted.filter((word) => !unwanted.includes(word) && word !== '--')
  if (extra.every((word) => word.startsWith('-'))) return extra.map((flag) => ({ type: 'require', command, flag }))
  return instead.startsWith(`${command} `) ? [] : [{ type: 'forbid', command, instead }]
}

function bindingsFrom(match: Match, neighbours: (Match | undefined)[], context: readonly string[]): Binding[] {
  const { type, flags, runs } = match
  const instead = match.instead ?? neighbours.find((other) => other?.type === 'choose')?.instead
  const certain = ({ sure, words }: Mention): boolean => sure || runs || areRivals(words, instead ?? '')
  const commands = match.commands.filter(certain).map(({ words }) => words)
  const unsaid = (flag: string): readonly string[] => (context.length === 1 ? context : (OWNERS.get(flag) ?? []))
  const owners = (flag: string): readonly string[] => (match.commands.length > 0 ? commands : unsaid(flag))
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

/** Forbidding `pytest` would also hold the `pytest -k unit` that the same words go on to ask for. */
function holdsItsOwnAdvice(binding: Binding, text: string): boolean {
  if (binding.type !== 'forbid' || binding.instead) return false
  const advised = Array.from(
    text.matchAll(/[,;.—] (?:just |so )?(?:run|use) `?([^`,;\n]{1,200})/gi),
    ([, words]) => words,
  )
  return advised.some((words = '') => commandsIn(`run ${words}`)[0]?.startsWith(`${binding.command} `))
}

/** Bindings without repeats, in order. */
export function distinct(bindings: readonly Binding[]): Binding[] {
  return [...new Map(bindings.map((binding) => [JSON.stringify(binding), binding])).values()]
}

/**
 * What a rule means for calls: "use pnpm, not npm", "never run X", "always pass --flag to X", "X before Y".
 * A rule with a condition ("on Fridays", "unless asked") gives none, because its holds would often be wrong.
 *
 * @param about The command under discussion, for a rule that names only a flag.
 */
export function bindingsOf(text: string, about?: string): Binding[] {
  if (!mayMention(text)) return []
  const clauses = readTurn({ text, session: '', turn: 0 }).flatMap(clausesOf)
  const matches = clauses.map(({ phrase, sentence }, index) => {
    const match = isQuestion(sentence.phrase.shape) ? undefined : matchOf(phrase.text)
    return match && !isQualified(clauses, index) ? match : undefined
  })
  if (!matches.some(Boolean)) return []
  const context = about ? [about] : [...new Set(clauses.flatMap(({ phrase }) => commandsIn(phrase.text)))]
  const bindings = matches.flatMap((match, index) =>
    match ? bindingsFrom(match, [matches[index + 1], matches[index - 1]], context) : [],
  )
  return distinct(bindings).filter((binding) => !holdsItsOwnAdvice(binding, text))
}
