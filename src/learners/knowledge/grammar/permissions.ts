// Reads words that withdraw a rule: `you can run it now`, `npm is fine again`, `no need to lint any more`.

import { commandCovers, isSameCommand } from '../../../calls/bindings/command.js'
import { expandBinding, plainCommands } from '../../../calls/bindings/expand.js'
import type { Binding } from '../../../events/bindings.js'
import { pattern, TEMPORARY } from '../language/lexicon.js'
import { isQuestion, LEAD_IN } from '../language/mood.js'
import type { Phrase } from '../language/phrase.js'
import { parseTurn } from '../language/sentences.js'
import { bindEnglish } from './rules.js'

/** Leave to do what may have been banned, or to omit what may have been required. */
export interface Permission {
  kind: 'allows' | 'waives'
  /** What is allowed or waived, as it was said. */
  deed: string
  /** The deed names nothing itself, as in `you can run it`. */
  isVague: boolean
  /** The bindings of the rule that it withdraws. A vague deed has them only if its referent was given. */
  bindings: Binding[]
  /** It is meant for later sessions too, and not only for this occasion. */
  lasts: boolean
}

/** A way to give leave. Its first group is the deed. */
interface Wording {
  kind: Permission['kind']
  frame: RegExp
  /** People also say it of one occasion, so it lasts only with a word such as `now`. */
  isCasual?: boolean
}

const YOU = '(?:you|u|we)'
const IS = "(?: is| are|'s)(?: now)?"
const FINE = '(?:(?:totally|perfectly) )?(?:ok|okay|fine|safe|alright|allowed|permitted)'
const RULE_ABOUT = '(?:(?:the|my|that) (?:rule|ban) (?:about|on|against)|what i said about)(?: not| never)?'

const WORDINGS: Wording[] = [
  { kind: 'waives', frame: pattern`^(?:${YOU} )?(?:no longer|don'?t|do not) (?:need|have) to (.+)`, isCasual: true },
  { kind: 'waives', frame: /^(?:there's |there is )?no (?:more )?need to (.+)/, isCasual: true },
  { kind: 'waives', frame: pattern`^${YOU} (?:can|may) (?:now )?(?:skip|stop) (.+)`, isCasual: true },
  {
    kind: 'waives',
    frame: pattern`^(.+?)(?:${IS} (?:no longer|not)| isn't| aren't) (?:needed|required|necessary)\b`,
    isCasual: true,
  },
  {
    kind: 'allows',
    frame: pattern`^${YOU} (?:can|may) (?!not\b|never\b|only\b|no longer\b)(?:(?:now|also|safely|go ahead and) )*(.+)`,
    isCasual: true,
  },
  { kind: 'allows', frame: /^(?:feel free to|go ahead and|go ahead,) (.+)/, isCasual: true },
  { kind: 'allows', frame: pattern`^${YOU}(?:'re| are)(?: now)? (?:allowed|free|welcome|cleared|ok) to (.+)` },
  { kind: 'allows', frame: pattern`^(?:it${IS} |its )?${FINE}(?: now)?(?: for you)? to (.+)`, isCasual: true },
  {
    kind: 'allows',
    frame: pattern`^(.+?)${IS} ${FINE}(?: to (?:run|use))?(?: now| again| from now on)*$`,
    isCasual: true,
  },
  { kind: 'allows', frame: pattern`^(.+?)${IS} no longer (?:banned|forbidden|off[- ]limits)\b` },
  { kind: 'allows', frame: pattern`^(?:forget|ignore|scrap|drop|i(?:'m| am) lifting|i take back) ${RULE_ABOUT} (.+)` },
  { kind: 'allows', frame: pattern`^${RULE_ABOUT} (.+?) (?:no longer (?:applies|holds)|is (?:lifted|gone|obsolete))` },
]

const CHANGED = pattern`(?:^| )(?:from now on|from here on|going forward|in (?:the )?future|now|again|any ?more|no longer|these days
  |whenever you (?:like|want|need)(?: to)?|freely|without asking(?: me)?(?: first)?)\b`
const THIS_ONCE = pattern`${TEMPORARY}|\b(?:(?:just )?(?:this )?once|this one time|go ahead|in this case|for this)\b`
/** The deed ends at the words that say for how long it is allowed. */
const FOR_HOW_LONG = pattern` ${THIS_ONCE}|${CHANGED}|$`
const ON_CONDITION = /\b(?:but|only|if|unless|except|as long as|provided|until)\b/
const PART_END = /[,;:] | ?— ?| (?:–|--?) (?![-.])| (?:because|since|now that|as (?=the|it|we)) ?/g
const VAGUE = /^(?:(?:run|use|do|try) )?(?:it|that|this)(?: (?:one|command))?$/i
/** A candidate's text names what `it` stood for in this way. */
const REFERENT_NOTE = / \(`([^`]{1,400})`\)$/

/** The permissions in the writer's own sentences. `referent` is the command that `it` stands for, if one is known. */
export function readPermissions(text: string, referent?: string): Permission[] {
  const sentences = parseTurn({ text: text.replace(REFERENT_NOTE, ''), session: '', turn: 0 })
  return sentences.flatMap(({ phrase }) => readPermission(phrase, referent ?? REFERENT_NOTE.exec(text)?.[1]) ?? [])
}

/** The permission that a sentence gives, if any. */
export function readPermission(sentence: Phrase, referent?: string): Permission | undefined {
  if (isQuestion(sentence.norm)) return undefined
  for (const part of sentence.split(PART_END)) {
    const said = part.without(LEAD_IN).without(/^(?:from now on|going forward) /)
    const wording = WORDINGS.find(({ frame }) => frame.test(said.norm))
    const match = wording?.frame.exec(said.norm)
    if (!wording || !match?.[1]) continue
    const at = match[0].lastIndexOf(match[1])
    const deed = said.cut(at, at + match[1].search(FOR_HOW_LONG)).text
    const isVague = VAGUE.test(deed)
    const named = isVague ? referent && `run \`${referent}\`` : deed
    const isLimited = THIS_ONCE.test(sentence.upTo(part).norm) || ON_CONDITION.test(sentence.topLevel)
    const lasts = !isLimited && (!wording.isCasual || CHANGED.test(sentence.upTo(part).norm))
    return { kind: wording.kind, deed, isVague, bindings: named ? withdrawnBindings(wording.kind, named) : [], lasts }
  }
  return undefined
}

/** The text of a candidate for a vague permission, from which `readPermissions` can take the referent again. */
export function withReferent(text: string, referent: string): string {
  return `${text} (\`${referent}\`)`
}

function withdrawnBindings(kind: Permission['kind'], deed: string): Binding[] {
  if (kind === 'allows') return bindEnglish(`never ${deed}`)
  const step = deed.replace(/^(?:run|running) /i, '')
  const demanded = bindEnglish(`always ${deed}`)
  return (
    [demanded, bindEnglish(`always run ${step}`)].find((each) => each.length > 0) ?? bindEnglish(`never run ${step}`)
  )
}

/** Whether a permission withdraws all that a binding demands. Leave for one case of a wider ban does not. */
export function lifts({ kind, bindings, isVague }: Permission, binding: Binding): boolean {
  const rule = expandBinding(binding)
  const steps = plainCommands([...rule.passed, ...rule.done])
  const isDemand = rule.passed.length + rule.done.length > 0 || rule.adds !== undefined || rule.remind === true
  if (isDemand !== (kind === 'waives')) return false
  const withdrawn = bindings.map(expandBinding)
  if (
    withdrawn.some((each) =>
      isSameJson([each.when, each.passed, each.done, each.adds], [rule.when, rule.passed, rule.done, rule.adds]),
    )
  )
    return !rule.remind
  // A waiver that names no moment is for every moment.
  const named = withdrawn.flatMap((each) => (each.passed.length + each.done.length > 0 ? [] : plainCommands(each.when)))
  const bound = kind === 'waives' ? steps : plainCommands(rule.when)
  const isNamed = (command: string): boolean =>
    named.some((each) => (isVague ? commandCovers(command, each) : isSameCommand(command, each)))
  return bound.length > 0 && bound.every(isNamed)
}

function isSameJson(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other)
}
