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

/** What a cue picks out of one clause. */
export interface CueMatch {
  cue: ReasonCue
  consequence: Phrase
  /** What is done or left undone, if the reason names it. */
  trigger?: Phrase
  /** The directive that is being explained, if it stands in the same clause. */
  rule?: Phrase
}

/** A reading, joined to the directive that it explains. */
export interface Reason extends CueMatch {
  clause: Clause
  /** The clause that holds `rule`. */
  ruleClause?: Clause
  confidence: number
}

const PERSON = 'you|u|we|i|they|someone|somebody|anyone|people|one'
const WHEN = 'if|when|whenever|(?:the )?(?:last|every|each|any) time|should'
const SKIP = pattern`skip(?:s|ped)?(?: over)?|forg[eo]ts?(?: to| about)?|omit(?:s|ted)?|miss(?:es|ed)?|(?:leaves?|left) (?:out|off)
  |ignored?|neglect(?:ed)? to|fail(?:ed)? to|bypass(?:ed)?`
/** After `if you don't`, these make a courtesy or a branch, not an omission. */
const STATE_OF_MIND =
  'mind|know|want|like|think|need|have|see|understand|care|agree|find|feel|remember|get it|believe|hear'

const OMISSION = pattern`\b(?:${WHEN} ${PERSON} (?:ever |do |accidentally )?(?:${SKIP}|(?:don'?t|do not|didn't|doesn't)(?! ${STATE_OF_MIND}\b)(?: do)?
  |(?:leave|left)(?= (?:it|that|this|them) (?:out|off)))|unless ${PERSON}(?: do)?|without(?: doing)?|if not(?=,))(?![\w'])`
const PASSIVE_OMISSION = pattern`\b(?:if|when) (.{1,80}?)(?:'s| is| are| gets?| was)(?: ever)?(?: (?:skipped|omitted|forgotten|missed|missing|left out)
  |(?: not|n't) (?:done|run|set|\w+ed))\b`
const DARE = pattern`^(?:skip|forget(?: to)?|miss|omit|leave out|leave|ignore) (.{1,80}?)(?: out)?,? and `
/** `When I save, it hangs` reports a bug; only what anyone might do is warned against. */
const COMMISSION = pattern`\b(?:${WHEN} (?:you|u|someone|somebody|anyone|people)|if we|(?:the )?last time ${PERSON}) (?!${STATE_OF_MIND}|don'?t|do not|are|can|could|must|\w+ ${STATE_OF_MIND})(?:ever )?`
const GERUND = pattern`^(?:((?:skipping|forgetting(?: to)?|omitting|missing|leaving out|ignoring|failing to|failure to|not(?= \w+ing)) )
  |(?!\w*thing|during|existing|string|warning|missing|following|according|pending|remaining)(?=\w{2,}ing ))`
const SKIPS = /\b(?:skip|forg[eo]t|omit)/
/** `the script talks to ...`: by its shape a clause, whatever the verb. */
const SUBJECT_AND_VERB = /^(?:the|your|our|every) (?:[\w-]+ ){1,2}[a-z]{2,}[^su\W]s \S/
const SHORT_PRONOUN = /^ ?(?:it|them|(?:that|this)(?: (?:step|part|one|bit|check|flag))?|so)(?: out| off)?(?= |$)/
/** Nobody writes a longer condition without a comma after it, and each word is tried as its end. */
const CONDITION_WORDS = 30

/** Whether a phrase can be a consequence: it states something and directs nobody. */
export function canBeConsequence({ outline }: Phrase): boolean {
  return !directiveForce(outline) && isStatement(outline)
}

function joinsOn(word: string): boolean {
  return PREPOSITIONS.has(word) || /^(?:and|or|but)$/.test(word)
}

/** Where the condition ends in `it the numbers look fine`, which people often write without a comma. */
function conditionEnd(rest: Phrase, verbFirst: boolean): number | undefined {
  const { outline } = rest
  const marked = [...outline.matchAll(/,(?: then)? | then /g)].find(
    (mark) => !/^(?:and|or|but|so) /.test(outline.slice(mark.index + 2)),
  )
  const pronoun = SHORT_PRONOUN.exec(outline)?.[0].length
  if (marked && (!pronoun || finiteVerbAt(outline.slice(pronoun, marked.index).trim().split(' ')) < 0))
    return marked.index
  const words = [...outline.matchAll(WORD)].slice(0, CONDITION_WORDS)
  const opensSubject = (word = ''): boolean => SUBJECTS.has(word.replace(/'.*/, '')) || DETERMINERS.has(word)
  if (pronoun && (!/^ ?th(?:at|is)$/.test(outline.slice(0, pronoun)) || opensSubject(words[1]?.[0]))) return pronoun
  const from = verbFirst ? 2 : 1
  const subject = words.find(
    (word, at) =>
      at >= from &&
      opensSubject(word[0]) &&
      !joinsOn(words[at - 1]?.[0] ?? '') &&
      canBeConsequence(rest.cut(word.index)),
  )
  if (subject) return subject.index
  // Failing that, the subject is the one word before the verb: `the tests CI fails`.
  const said = (at: number): string => words[at]?.[0] ?? ''
  return words.find(
    (_, at) => at >= from && !isFunctionWord(said(at - 1)) && finiteVerbAt([said(at), said(at + 1)]) === 1,
  )?.index
}

/** `[rule,] if you <trigger>, <consequence>`, or `<consequence> if you <trigger>`. */
function conditional(clause: Phrase, opening: RegExp, cue: ReasonCue): CueMatch | undefined {
  const match = opening.exec(clause.outline)
  if (!match) return undefined
  const before = clause.outline.slice(0, match.index)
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
    /^ (?:the|we|you|i|they|your|our|everything|nothing|it(?:'ll| will| \w+s\b))/.test(rest.shape)
  const end = bare ? 0 : conditionEnd(rest, cue === 'commission' || /(?:n'?t|not|to|unless \w+)$/.test(match[0]))
  if (end === undefined) return undefined
  const consequence = rest.cut(end + (/^,? then /.exec(rest.shape.slice(end))?.[0].length ?? 0))
  // `If you skip it` promises a clause, so its verb need not be a known one.
  const promises = SKIPS.test(match[0]) || (cue === 'omission' && SUBJECT_AND_VERB.test(consequence.outline))
  const promised = promises && consequence.shape.includes(' ') && !directiveForce(consequence.outline)
  if (!promised && !canBeConsequence(consequence)) return undefined
  const trigger = rest.cut(0, end - (/ (?:out|off)$/.exec(rest.shape.slice(0, end))?.[0].length ?? 0))
  const rule = clause.cut(0, link?.index ?? 0)
  return { cue, consequence, trigger: trigger.text ? trigger : undefined, rule: directiveForce(rule.outline) && rule }
}

/** `If it is skipped, Y` and `Skip it and Y`: the trigger is the pattern's first group. */
function framed(clause: Phrase, frame: RegExp): CueMatch | undefined {
  const match = frame.exec(clause.outline)
  if (!match?.[1]) return undefined
  const at = match.index + match[0].indexOf(` ${match[1]}`) + 1
  const consequence =
    match.index > 0 && canBeConsequence(clause.cut(0, match.index))
      ? clause.cut(0, match.index)
      : clause.cut(match.index + match[0].length)
  if (
    !canBeConsequence(consequence) ||
    (!/skip|forg|missed|^miss |^leave .* out/.test(match[0]) && !HARM.test(consequence.shape))
  )
    return undefined
  return { cue: 'omission', consequence, trigger: clause.cut(at, at + match[1].length) }
}

/** `Skipping it leads to Y` and `Editing it by hand breaks Y`. */
function gerund(clause: Phrase): CueMatch | undefined {
  const match = GERUND.exec(clause.outline)
  if (!match) return undefined
  const rest = clause.slice(match[0].length)
  const words = [...rest.outline.matchAll(WORD)]
  const verb = words.find((word, at) => {
    const tail = rest.outline.slice(word.index)
    const telling = EFFECT.exec(tail)?.index === 0 || HARM.exec(tail)?.index === 0 || /^(?:can|may|is) /.test(tail)
    return (
      at > 0 &&
      telling &&
      (/^(?:silently|can|may) /.test(tail) || finiteVerbAt([words[at - 1]?.[0] ?? '', word[0]]) >= 0)
    )
  })
  if (!verb || directiveForce(clause.outline) || rest.outline.slice(0, verb.index).includes(',')) return undefined
  return {
    cue: match[1] ? 'omission' : 'commission',
    consequence: rest.cut(verb.index),
    trigger: rest.cut(0, verb.index),
  }
}

/** Reads a clause that says what happens when something is left undone. */
export function matchOmission(clause: Phrase): CueMatch | undefined {
  const subject = gerund(clause)
  if (subject?.cue === 'omission') return subject
  return conditional(clause, OMISSION, 'omission') ?? framed(clause, PASSIVE_OMISSION) ?? framed(clause, DARE)
}

/** Reads a clause that says what happens when something is done. */
export function matchCommission(clause: Phrase): CueMatch | undefined {
  const upshot = clause.split(/, so /g).at(-1) ?? clause
  return conditional(clause, COMMISSION, 'commission') ?? gerund(upshot)
}

/** A word that joins a directive to its reason. */
interface Connective {
  cue: ReasonCue
  joint: RegExp
  /** Whether what follows is a reason, where the joint has other uses too. */
  accepts: (tail: Phrase) => boolean
}

const SUBJECT =
  'it|they|you|we|the|this|that|these|those|there|its|their|your|our|some|most|nothing|everything|things|`'

const DETAIL = /^(?:e\.g|i\.e|see|for example|such as|like|if|when|unless|not|including)\b/

const anything = ({ text }: Phrase): boolean => text.length > 2
/** After a word that promises a clause, anything that is no directive will do. */
const clausal = ({ outline }: Phrase): boolean =>
  outline.includes(' ') && !isImperative(outline) && !isProhibition(outline)
const isProhibition = (shape: string): boolean =>
  /^(?:never|always|do not|don'?t|avoid|prefer|you (?:must|should))\b/.test(shape)
const harmful = (tail: Phrase): boolean => canBeConsequence(tail) && HARM.test(tail.shape)

/** In order of preference: the first that fits a clause wins. */
const CONNECTIVES: Connective[] = [
  {
    cue: 'because',
    joint:
      /(?:^| )(?:(?:that's|this is|that is) )?(?<!just |not |only )(?:because(?! of| otherwise)|'?cause(?= it )|cuz|b\/c|bc),? /,
    accepts: anything,
  },
  {
    cue: 'otherwise',
    joint:
      /(?:^|(?<!\b(?:say|says|told|stated|specified|noted|would|or|instructed)) )(?:(?:because |since |as )?otherwise|or else|lest),? |(?:^|, )else,? /,
    accepts: (tail) => clausal(tail) && (canBeConsequence(tail) || !directiveForce(tail.outline)),
  },
  {
    cue: 'label',
    joint: /^(?:the reason(?: for (?:this|that))?(?: is| being)|the (?:problem|risk|danger) is)(?: that)? /,
    accepts: anything,
  },
  { cue: 'because', joint: /, since |,? given that /, accepts: clausal },
  // Before a past tense, a bare `since` tells the time.
  {
    cue: 'because',
    joint: / since /,
    accepts: (tail) =>
      canBeConsequence(tail) && !/^(?:\S+ ){1,4}(?:was|were|\w+ed|last)\b(?<!\b(?:is|are|be) \w+)/.test(tail.shape),
  },
  {
    cue: 'because',
    joint: pattern`, as | as (?=(?:it|they|this|that|these|doing)\b)`,
    accepts: (tail) =>
      canBeConsequence(tail) && !/^(?:it|they) (?:is|are)$|^(?:in|with|well|described|shown)\b/.test(tail.shape),
  },
  { cue: 'because', joint: / (?:because of|due to) /, accepts: anything },
  { cue: 'otherwise', joint: pattern`(?:^| )or (?=(?:it|they|you|we)\b)`, accepts: canBeConsequence },
  { cue: 'otherwise', joint: /(?:^|, (?<=^[^,]*, ))or (?!when|if|any)/, accepts: harmful },
  {
    cue: 'otherwise',
    joint:
      / or (?=(?:(?!or |that |which |when |if )[^ ,]+ ){1,4}(?:will|won't|fails|breaks|crashes|hangs|gets|goes|rejects)\b(?! instead))|,? or (?=risk )/,
    accepts: anything,
  },
  {
    cue: 'purpose',
    joint: / so(?<!\b(?:do|doing|say|if) so)(?: that)? (?!far|much|many|on\b)/,
    accepts: (tail) => clausal(tail) && isStatement(tail.outline),
  },
  {
    cue: 'purpose',
    joint:
      / (?:in order |so as )?(?=to (?:avoid|prevent|ensure|guarantee|protect|preserve|keep|reduce|catch|minimi[sz]e|maintain|stop \S+ from) )/,
    accepts: anything,
  },
  { cue: 'splice', joint: /, which /, accepts: (tail) => HARM.test(tail.shape) },
  {
    cue: 'splice',
    joint: pattern`, (?=${SUBJECT}|last time)`,
    accepts: (tail) => canBeConsequence(tail.split(/, /g)[0] ?? tail),
  },
]

function leadOf({ outline }: Phrase): number {
  return LEAD_IN.exec(outline)?.[0].length ?? 0
}

/** `Do X <connective> Y`. With nothing before the connective, the directive is in an earlier clause. */
function joined(clause: Phrase, lead: number, { cue, joint, accepts }: Connective): CueMatch | undefined {
  const match = joint.exec(clause.outline.slice(lead))
  if (!match) return undefined
  const rule = clause.cut(lead, lead + match.index)
  const consequence = clause.cut(lead + match.index + match[0].length)
  if (!accepts(consequence)) return undefined
  if (!rule.text) return { cue, consequence }
  const directs = directiveForce(rule.outline) || (cue !== 'splice' && isConvention(rule.outline))
  return directs ? { cue, consequence, rule } : undefined
}

/** `Y, so do X` and `Because Y, do X`. */
function reasonFirst(clause: Phrase): CueMatch | undefined {
  const { outline } = clause
  const fronted = /^(?:because|since|as(?= (?:the|it|we|this) )|(?=to (?:avoid|prevent) )) ?/.exec(outline)
  for (const mark of outline.matchAll(
    fronted ? /, /g : /,? (?:so|therefore|hence|which is why|that's why),? (?!that)/g,
  )) {
    const [consequence, rule] = [clause.cut(fronted?.[0].length, mark.index), clause.cut(mark.index + mark[0].length)]
    const directs =
      fronted || mark[0].startsWith(',')
        ? directiveForce(rule.outline)
        : directiveForce(rule.outline) === 'lasting' ||
          isImperative(rule.outline) ||
          /^do(?:n'?t| not)/.test(rule.shape)
    if (directs && (fronted || canBeConsequence(consequence)))
      return { cue: fronted ? 'because' : 'therefore', consequence, rule }
  }
  return undefined
}

/** `Do X (Y)`. */
function aside(clause: Phrase): CueMatch | undefined {
  if (!clause.shape.includes('(') || !directiveForce(clause.outline)) return undefined
  for (const match of clause.outline.matchAll(/(?<= )\(x{8,}\)/g)) {
    const inner = clause.cut(match.index + 1, match.index + match[0].length - 1)
    const atEnd = match.index + match[0].length === clause.text.length
    const rule = atEnd ? clause.cut(0, match.index) : clause
    const cued =
      matchOmission(inner) ??
      CONNECTIVES.map((connective) => joined(inner, leadOf(inner), connective)).find(
        (reading) => reading && !reading.rule,
      )
    if (cued) return { ...cued, rule }
    if (canBeConsequence(inner) && !DETAIL.test(inner.shape)) return { cue: 'aside', consequence: inner, rule }
  }
  return undefined
}

/** Reads a clause in which a connective, or a pair of brackets, marks the reason. */
export function matchConnective(clause: Phrase): CueMatch | undefined {
  const fronted = reasonFirst(clause)
  if (fronted) return fronted
  const lead = leadOf(clause)
  for (const connective of CONNECTIVES) {
    const reading = joined(clause, lead, connective)
    if (reading) return reading
  }
  const trailing = /(?<!say|says|told|stated|specified|noted) otherwise$/.exec(clause.outline)
  if (trailing && canBeConsequence(clause)) return { cue: 'otherwise', consequence: clause.cut(0, trailing.index) }
  return aside(clause)
}
