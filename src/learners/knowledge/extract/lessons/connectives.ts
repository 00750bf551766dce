import { forceOf, isConvention, isImperative, isStatement, LEAD_IN } from '../grammar/mood.js'
import { HARM } from '../grammar/signs.js'
import { pattern } from '../grammar/words.js'
import type { Phrase } from '../text/phrase.js'
import { isOutcome, readOmission } from './conditions.js'
import type { Cue, Reading } from './reason.js'

/** A word that joins a directive to its reason. */
interface Connective {
  cue: Cue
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
const harmful = (tail: Phrase): boolean => isOutcome(tail) && HARM.test(tail.shape)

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
    accepts: (tail) => clausal(tail) && (isOutcome(tail) || !forceOf(tail.outline)),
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
      isOutcome(tail) && !/^(?:\S+ ){1,4}(?:was|were|\w+ed|last)\b(?<!\b(?:is|are|be) \w+)/.test(tail.shape),
  },
  {
    cue: 'because',
    joint: pattern`, as | as (?=(?:it|they|this|that|these|doing)\b)`,
    accepts: (tail) =>
      isOutcome(tail) && !/^(?:it|they) (?:is|are)$|^(?:in|with|well|described|shown)\b/.test(tail.shape),
  },
  { cue: 'because', joint: / (?:because of|due to) /, accepts: anything },
  { cue: 'otherwise', joint: pattern`(?:^| )or (?=(?:it|they|you|we)\b)`, accepts: isOutcome },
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
    accepts: (tail) => isOutcome(tail.split(/, /g)[0] ?? tail),
  },
]

function leadOf({ outline }: Phrase): number {
  return LEAD_IN.exec(outline)?.[0].length ?? 0
}

/** `Do X <connective> Y`. With nothing before the connective, the directive is in an earlier clause. */
function joined(clause: Phrase, lead: number, { cue, joint, accepts }: Connective): Reading | undefined {
  const match = joint.exec(clause.outline.slice(lead))
  if (!match) return undefined
  const rule = clause.cut(lead, lead + match.index)
  const consequence = clause.cut(lead + match.index + match[0].length)
  if (!accepts(consequence)) return undefined
  if (!rule.text) return { cue, consequence }
  const directs = forceOf(rule.outline) || (cue !== 'splice' && isConvention(rule.outline))
  return directs ? { cue, consequence, rule } : undefined
}

/** `Y, so do X` and `Because Y, do X`. */
function reasonFirst(clause: Phrase): Reading | undefined {
  const { outline } = clause
  const fronted = /^(?:because|since|as(?= (?:the|it|we|this) )|(?=to (?:avoid|prevent) )) ?/.exec(outline)
  for (const mark of outline.matchAll(
    fronted ? /, /g : /,? (?:so|therefore|hence|which is why|that's why),? (?!that)/g,
  )) {
    const [consequence, rule] = [clause.cut(fronted?.[0].length, mark.index), clause.cut(mark.index + mark[0].length)]
    const directs =
      fronted || mark[0].startsWith(',')
        ? forceOf(rule.outline)
        : forceOf(rule.outline) === 'lasting' || isImperative(rule.outline) || /^do(?:n'?t| not)/.test(rule.shape)
    if (directs && (fronted || isOutcome(consequence)))
      return { cue: fronted ? 'because' : 'therefore', consequence, rule }
  }
  return undefined
}

/** `Do X (Y)`. */
function aside(clause: Phrase): Reading | undefined {
  if (!clause.shape.includes('(') || !forceOf(clause.outline)) return undefined
  for (const match of clause.outline.matchAll(/(?<= )\(x{8,}\)/g)) {
    const inner = clause.cut(match.index + 1, match.index + match[0].length - 1)
    const atEnd = match.index + match[0].length === clause.text.length
    const rule = atEnd ? clause.cut(0, match.index) : clause
    const cued =
      readOmission(inner) ??
      CONNECTIVES.map((connective) => joined(inner, leadOf(inner), connective)).find(
        (reading) => reading && !reading.rule,
      )
    if (cued) return { ...cued, rule }
    if (isOutcome(inner) && !DETAIL.test(inner.shape)) return { cue: 'aside', consequence: inner, rule }
  }
  return undefined
}

/** Reads a clause in which a connective, or a pair of brackets, marks the reason. */
export function readConnective(clause: Phrase): Reading | undefined {
  const fronted = reasonFirst(clause)
  if (fronted) return fronted
  const lead = leadOf(clause)
  for (const connective of CONNECTIVES) {
    const reading = joined(clause, lead, connective)
    if (reading) return reading
  }
  const trailing = /(?<!say|says|told|stated|specified|noted) otherwise$/.exec(clause.outline)
  if (trailing && isOutcome(clause)) return { cue: 'otherwise', consequence: clause.cut(0, trailing.index) }
  return aside(clause)
}
