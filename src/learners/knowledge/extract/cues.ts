// Finds the reason in one clause, by the conditional or the connective that marks it.

import {
  DETERMINERS,
  EFFECT,
  HARM,
  isFunctionWord,
  PREPOSITIONS,
  pattern,
  SUBJECTS,
  WORD,
} from '../language/lexicon.js'
import { directiveForce, finiteVerbAt, isConvention, isImperative, isStatement, LEAD_IN } from '../language/mood.js'
import type { Phrase } from '../language/phrase.js'
import type { Clause } from '../language/sentences.js'

/** The ways in which people give a reason. */
export type ReasonCue =
  | 'omission' // If you skip it, Y. Without it, Y. Y unless you do X.
  | 'otherwise' // Do X, or else Y.
  | 'label' // Why: Y
  | 'because' // Do X because Y.
  | 'purpose' // Do X so that Y. Do X to avoid Y.
  | 'therefore' // Y, so do X.
  | 'dash' // Do X — Y.
  | 'commission' // If you do X, Y. Doing X causes Y.
  | 'splice' // Don't do X, it Y. Do X; Y. Do X: Y.
  | 'aside' // Do X (Y).
  | 'next' // Do X. Y.
  | 'previous' // Y. Do X.

/** What a cue marks in one clause. */
export interface CueMatch {
  cue: ReasonCue
  consequence: Phrase
  /** What is done or left undone, if the reason names it. */
  trigger?: Phrase
  /** The directive that is explained, if it is in the same clause. */
  rule?: Phrase
}

/** A match, attached to the directive that it explains. */
export interface Reason extends CueMatch {
  clause: Clause
  /** The clause that holds `rule`. */
  ruleClause?: Clause
  confidence: number
}

/** A word that joins a directive to its reason. */
interface Connective {
  cue: ReasonCue
  marker: RegExp
  /** Whether what follows is a reason, since most markers have other uses too. */
  accepts: (tail: Phrase) => boolean
}

const PERSON = 'you|u|we|i|they|someone|somebody|anyone|people|one'
const WHEN = 'if|when|whenever|(?:the )?(?:last|every|each|any) time|should'
const SKIP = pattern`skip(?:s|ped)?(?: over)?|forg[eo]ts?(?: to| about)?|omit(?:s|ted)?|miss(?:es|ed)?|(?:leaves?|left) (?:out|off)
  |ignored?|neglect(?:ed)? to|fail(?:ed)? to|bypass(?:ed)?`
/** After `if you don't`, these verbs mark a courtesy or an alternative, not an omission. */
const STATE_OF_MIND =
  'mind|know|want|like|think|need|have|see|understand|care|agree|find|feel|remember|get it|believe|hear'

const OMISSION = pattern`\b(?:${WHEN} ${PERSON} (?:ever |do |accidentally )?(?:${SKIP}|(?:don'?t|do not|didn't|doesn't)(?! ${STATE_OF_MIND}\b)(?: do)?
  |(?:leave|left)(?= (?:it|that|this|them) (?:out|off)))|unless ${PERSON}(?: do)?|without(?: doing)?|if not(?=,))(?![\w'])`
const PASSIVE_OMISSION = pattern`\b(?:if|when) (.{1,80}?)(?:'s| is| are| gets?| was)(?: ever)?(?: (?:skipped|omitted|forgotten|missed|missing|left out)
  |(?: not|n't) (?:done|run|set|\w+ed))\b`
const IMPERATIVE_CONDITION = pattern`^(?:skip|forget(?: to)?|miss|omit|leave out|leave|ignore) (.{1,80}?)(?: out)?,? and `
/** `When I save, it hangs` is a bug report. Only an action that anyone might take makes a warning. */
const COMMISSION = pattern`\b(?:${WHEN} (?:you|u|someone|somebody|anyone|people)|if we|(?:the )?last time ${PERSON}) (?!${STATE_OF_MIND}|don'?t|do not|are|can|could|must|\w+ ${STATE_OF_MIND})(?:ever )?`
const GERUND = pattern`^(?:((?:skipping|forgetting(?: to)?|omitting|missing|leaving out|ignoring|failing to|failure to|not(?= \w+ing)) )
  |(?!\w*thing|during|existing|string|warning|missing|following|according|pending|remaining)(?=\w{2,}ing ))`
const SKIPS = /\b(?:skip|forg[eo]t|omit)/
/** Recognises a clause by its form, even with an unknown verb: `the script talks to ...`. */
const SUBJECT_AND_VERB = /^(?:the|your|our|every) (?:[\w-]+ ){1,2}[a-z]{2,}[^su\W]s \S/
const SHORT_PRONOUN = /^ ?(?:it|them|(?:that|this)(?: (?:step|part|one|bit|check|flag))?|so)(?: out| off)?(?= |$)/
/** Each word is tried as the end of a condition that has no comma, so their number is bounded. */
const CONDITION_WORDS = 30

const SUBJECT =
  'it|they|you|we|the|this|that|these|those|there|its|their|your|our|some|most|nothing|everything|things|`'

const DETAIL = /^(?:e\.g|i\.e|see|for example|such as|like|if|when|unless|not|including)\b/

const hasText = ({ text }: Phrase): boolean => text.length > 2
/** After a word that always introduces a clause, anything but a directive is accepted. */
const isClause = ({ topLevel }: Phrase): boolean =>
  topLevel.includes(' ') && !isImperative(topLevel) && !isProhibition(topLevel)
const isProhibition = (norm: string): boolean =>
  /^(?:never|always|do not|don'?t|avoid|prefer|you (?:must|should))\b/.test(norm)
const statesHarm = (tail: Phrase): boolean => canBeConsequence(tail) && HARM.test(tail.norm)

/** In order of preference: the first that fits a clause wins. */
const CONNECTIVES: Connective[] = [
  {
    cue: 'because',
    marker:
      /(?:^| )(?:(?:that's|this is|that is) )?(?<!just |not |only )(?:because(?! of| otherwise)|'?cause(?= it )|cuz|b\/c|bc),? /,
    accepts: hasText,
  },
  {
    cue: 'otherwise',
    marker:
      /(?:^|(?<!\b(?:say|says|told|stated|specified|noted|would|or|instructed)) )(?:(?:because |since |as )?otherwise|or else|lest),? |(?:^|, )else,? /,
    accepts: (tail) => isClause(tail) && (canBeConsequence(tail) || !directiveForce(tail.topLevel)),
  },
  {
    cue: 'label',
    marker: /^(?:the reason(?: for (?:this|that))?(?: is| being)|the (?:problem|risk|danger) is)(?: that)? /,
    accepts: hasText,
  },
  { cue: 'because', marker: /, since |,? given that /, accepts: isClause },
  // Before a past tense, a bare `since` is temporal.
  {
    cue: 'because',
    marker: / since /,
    accepts: (tail) =>
      canBeConsequence(tail) && !/^(?:\S+ ){1,4}(?:was|were|\w+ed|last)\b(?<!\b(?:is|are|be) \w+)/.test(tail.norm),
  },
  {
    cue: 'because',
    marker: pattern`, as | as (?=(?:it|they|this|that|these|doing)\b)`,
    accepts: (tail) =>
      canBeConsequence(tail) && !/^(?:it|they) (?:is|are)$|^(?:in|with|well|described|shown)\b/.test(tail.norm),
  },
  { cue: 'because', marker: / (?:because of|due to) /, accepts: hasText },
  { cue: 'otherwise', marker: pattern`(?:^| )or (?=(?:it|they|you|we)\b)`, accepts: canBeConsequence },
  { cue: 'otherwise', marker: /(?:^|, (?<=^[^,]*, ))or (?!when|if|any)/, accepts: statesHarm },
  {
    cue: 'otherwise',
    marker:
      / or (?=(?:(?!or |that |which |when |if )[^ ,]+ ){1,4}(?:will|won't|fails|breaks|crashes|hangs|gets|goes|rejects)\b(?! instead))|,? or (?=risk )/,
    accepts: hasText,
  },
  {
    cue: 'purpose',
    marker: / so(?<!\b(?:do|doing|say|if) so)(?: that)? (?!far|much|many|on\b)/,
    accepts: (tail) => isClause(tail) && isStatement(tail.topLevel),
  },
  {
    cue: 'purpose',
    marker:
      / (?:in order |so as )?(?=to (?:avoid|prevent|ensure|guarantee|protect|preserve|keep|reduce|catch|minimi[sz]e|maintain|stop \S+ from) )/,
    accepts: hasText,
  },
  { cue: 'splice', marker: /, which /, accepts: (tail) => HARM.test(tail.norm) },
  {
    cue: 'splice',
    marker: pattern`, (?=${SUBJECT}|last time)`,
    accepts: (tail) => canBeConsequence(tail.split(/, /g)[0] ?? tail),
  },
]

/** Matches a clause that says what happens when something is not done. */
export function matchOmission(clause: Phrase): CueMatch | undefined {
  const subject = matchGerund(clause)
  if (subject?.cue === 'omission') return subject
  return (
    matchConditional(clause, OMISSION, 'omission') ??
    matchFrame(clause, PASSIVE_OMISSION) ??
    matchFrame(clause, IMPERATIVE_CONDITION)
  )
}

/** `Skipping it leads to Y` and `Editing it by hand breaks Y`. */
function matchGerund(clause: Phrase): CueMatch | undefined {
  const match = GERUND.exec(clause.topLevel)
  if (!match) return undefined
  const rest = clause.slice(match[0].length)
  const words = [...rest.topLevel.matchAll(WORD)]
  const verb = words.find((word, at) => {
    const tail = rest.topLevel.slice(word.index)
    const isEffect = EFFECT.exec(tail)?.index === 0 || HARM.exec(tail)?.index === 0 || /^(?:can|may|is) /.test(tail)
    return (
      at > 0 &&
      isEffect &&
      (/^(?:silently|can|may) /.test(tail) || finiteVerbAt([words[at - 1]?.[0] ?? '', word[0]]) >= 0)
    )
  })
  if (!verb || directiveForce(clause.topLevel) || rest.topLevel.slice(0, verb.index).includes(',')) return undefined
  return {
    cue: match[1] ? 'omission' : 'commission',
    consequence: rest.cut(verb.index),
    trigger: rest.cut(0, verb.index),
  }
}

/** `[rule,] if you <trigger>, <consequence>`, or `<consequence> if you <trigger>`. */
function matchConditional(clause: Phrase, opening: RegExp, cue: ReasonCue): CueMatch | undefined {
  const match = opening.exec(clause.topLevel)
  if (!match) return undefined
  const before = clause.topLevel.slice(0, match.index)
  const rest = clause.slice(match.index + match[0].length)
  const link = /(?:,| because| since| as| and| but) $/.exec(before)
  if (before.replace(LEAD_IN, '').replace(/^(?:because|since) /, '') && !link) {
    const consequence = clause.cut(0, match.index)
    const warns = HARM.test(before) || (cue === 'omission' && SKIPS.test(match[0]))
    return warns && canBeConsequence(consequence) && !/\b(?:because|since|so|otherwise|or)\b/.test(before)
      ? { cue, consequence, trigger: rest.cut().text ? rest.cut() : undefined }
      : undefined
  }
  const bare =
    /n'?t$|not$/.test(match[0]) &&
    /^ (?:the|we|you|i|they|your|our|everything|nothing|it(?:'ll| will| \w+s\b))/.test(rest.norm)
  const end = bare ? 0 : conditionEnd(rest, cue === 'commission' || /(?:n'?t|not|to|unless \w+)$/.test(match[0]))
  if (end === undefined) return undefined
  const consequence = rest.cut(end + (/^,? then /.exec(rest.norm.slice(end))?.[0].length ?? 0))
  // A clause always follows `If you skip it`, so its verb need not be a known one.
  const promises = SKIPS.test(match[0]) || (cue === 'omission' && SUBJECT_AND_VERB.test(consequence.topLevel))
  const promised = promises && consequence.norm.includes(' ') && !directiveForce(consequence.topLevel)
  if (!promised && !canBeConsequence(consequence)) return undefined
  const trigger = rest.cut(0, end - (/ (?:out|off)$/.exec(rest.norm.slice(0, end))?.[0].length ?? 0))
  const rule = clause.cut(0, link?.index ?? 0)
  return { cue, consequence, trigger: trigger.text ? trigger : undefined, rule: directiveForce(rule.topLevel) && rule }
}

/** Where a condition ends, even without a comma: after `it` in `if you skip it the numbers look fine`. */
function conditionEnd(rest: Phrase, verbFirst: boolean): number | undefined {
  const { topLevel } = rest
  const marked = [...topLevel.matchAll(/,(?: then)? | then /g)].find(
    (mark) => !/^(?:and|or|but|so) /.test(topLevel.slice(mark.index + 2)),
  )
  const pronoun = SHORT_PRONOUN.exec(topLevel)?.[0].length
  if (marked && (!pronoun || finiteVerbAt(topLevel.slice(pronoun, marked.index).trim().split(' ')) < 0))
    return marked.index
  const words = [...topLevel.matchAll(WORD)].slice(0, CONDITION_WORDS)
  const opensSubject = (word = ''): boolean => SUBJECTS.has(word.replace(/'.*/, '')) || DETERMINERS.has(word)
  if (pronoun && (!/^ ?th(?:at|is)$/.test(topLevel.slice(0, pronoun)) || opensSubject(words[1]?.[0]))) return pronoun
  const from = verbFirst ? 2 : 1
  const subject = words.find(
    (word, at) =>
      at >= from &&
      opensSubject(word[0]) &&
      !isLinkWord(words[at - 1]?.[0] ?? '') &&
      canBeConsequence(rest.cut(word.index)),
  )
  if (subject) return subject.index
  // Failing that, the subject is the one word before the verb: `the tests CI fails`.
  const said = (at: number): string => words[at]?.[0] ?? ''
  return words.find(
    (_, at) => at >= from && !isFunctionWord(said(at - 1)) && finiteVerbAt([said(at), said(at + 1)]) === 1,
  )?.index
}

function isLinkWord(word: string): boolean {
  return PREPOSITIONS.has(word) || /^(?:and|or|but)$/.test(word)
}

/** `If it is skipped, Y` and `Skip it and Y`: the trigger is the pattern's first group. */
function matchFrame(clause: Phrase, frame: RegExp): CueMatch | undefined {
  const match = frame.exec(clause.topLevel)
  if (!match?.[1]) return undefined
  const at = match.index + match[0].indexOf(` ${match[1]}`) + 1
  const consequence = [clause.cut(0, match.index), clause.cut(match.index + match[0].length)].find(canBeConsequence)
  const skips = /skip|forg|missed|^miss |^leave .* out/.test(match[0])
  if (!consequence || (!skips && !HARM.test(consequence.norm))) return undefined
  return { cue: 'omission', consequence, trigger: clause.cut(at, at + match[1].length) }
}

/** Matches a clause that says what happens when something is done. */
export function matchCommission(clause: Phrase): CueMatch | undefined {
  const result = clause.split(/, so /g).at(-1) ?? clause
  return matchConditional(clause, COMMISSION, 'commission') ?? matchGerund(result)
}

/** Matches a clause in which a connective or a pair of parentheses marks the reason. */
export function matchConnective(clause: Phrase): CueMatch | undefined {
  const fronted = matchReasonFirst(clause)
  if (fronted) return fronted
  for (const connective of CONNECTIVES) {
    const match = matchJoined(clause, connective)
    if (match) return match
  }
  const trailing = /(?<!say|says|told|stated|specified|noted) otherwise$/.exec(clause.topLevel)
  if (trailing && canBeConsequence(clause)) return { cue: 'otherwise', consequence: clause.cut(0, trailing.index) }
  return matchAside(clause)
}

/** `Y, so do X` and `Because Y, do X`. */
function matchReasonFirst(clause: Phrase): CueMatch | undefined {
  const { topLevel } = clause
  const fronted = /^(?:because|since|as(?= (?:the|it|we|this) )|(?=to (?:avoid|prevent) )) ?/.exec(topLevel)
  const link = fronted ? /, /g : /,? (?:so|therefore|hence|which is why|that's why),? (?!that)/g
  for (const mark of topLevel.matchAll(link)) {
    const [consequence, rule] = [clause.cut(fronted?.[0].length, mark.index), clause.cut(mark.index + mark[0].length)]
    const force = directiveForce(rule.topLevel)
    const directs =
      fronted || mark[0].startsWith(',')
        ? force
        : force === 'lasting' || isImperative(rule.topLevel) || /^do(?:n'?t| not)/.test(rule.norm)
    if (directs && (fronted || canBeConsequence(consequence)))
      return { cue: fronted ? 'because' : 'therefore', consequence, rule }
  }
  return undefined
}

/** `Do X <connective> Y`. With nothing before the connective, the directive is in an earlier clause. */
function matchJoined(clause: Phrase, { cue, marker, accepts }: Connective): CueMatch | undefined {
  const lead = LEAD_IN.exec(clause.topLevel)?.[0].length ?? 0
  const match = marker.exec(clause.topLevel.slice(lead))
  if (!match) return undefined
  const rule = clause.cut(lead, lead + match.index)
  const consequence = clause.cut(lead + match.index + match[0].length)
  if (!accepts(consequence)) return undefined
  if (!rule.text) return { cue, consequence }
  const directs = directiveForce(rule.topLevel) || (cue !== 'splice' && isConvention(rule.topLevel))
  return directs ? { cue, consequence, rule } : undefined
}

/** `Do X (Y)`. */
function matchAside(clause: Phrase): CueMatch | undefined {
  if (!clause.norm.includes('(') || !directiveForce(clause.topLevel)) return undefined
  for (const match of clause.topLevel.matchAll(/(?<= )\(x{8,}\)/g)) {
    const inner = clause.cut(match.index + 1, match.index + match[0].length - 1)
    const atEnd = match.index + match[0].length === clause.text.length
    const rule = atEnd ? clause.cut(0, match.index) : clause
    const joined = CONNECTIVES.map((connective) => matchJoined(inner, connective))
    const cued = matchOmission(inner) ?? joined.find((each) => each && !each.rule)
    if (cued) return { ...cued, rule }
    if (canBeConsequence(inner) && !DETAIL.test(inner.norm)) return { cue: 'aside', consequence: inner, rule }
  }
  return undefined
}

/** Whether a phrase is a statement and not a directive. */
export function canBeConsequence({ topLevel }: Phrase): boolean {
  return !directiveForce(topLevel) && isStatement(topLevel)
}
