// Decides whether words in a conversation outlast the task. In an instruction file every rule does, but in a chat most
// directives, reasons and lists of steps are about today's work.

import { expandBinding } from '../../../calls/bindings/expand.js'
import type { Binding } from '../../../events/bindings.js'
import { HABITUAL_VERBS, HARM, isVerb, ONE_OFF_VERBS, pattern, TEMPORARY } from '../language/lexicon.js'
import { directiveForce, isQuestion, LEAD_IN } from '../language/mood.js'
import { normalised } from '../language/phrase.js'
import { isTalk, type Sentence } from '../language/sentences.js'
import { CONDUCT, CONSENT, DESIGN, PARTICULAR, PRACTICE, TENTATIVE } from '../language/topics.js'
import { MARKS_ROUTINE } from './announcements.js'
import type { Reason } from './cues.js'
import type { ProcedureDraft } from './steps.js'

/** How surely a sentence is a standing rule, in hundredths, by what shows it. */
export const STANDING = {
  /** The user asks to have it kept, or says that they have said it before. */
  insisted: 85,
  /** `never`, `always`, `from now on`. */
  explicit: 80,
  /** `we don't do that here`, `stop doing that`, or a directive about a whole kind of thing. */
  customary: 70,
  /** A directive about the way of working, with nothing to say how long it holds. */
  implied: 60,
  complaint: 55,
} as const

// Words that say that a whole sentence lasts.
export const FROM_NOW_ON = pattern`\b(?:from now on|going forwards?|moving forward|from here on|as a rule|ever again|under (?:no|any) circumstances?)\b
  |(?:^|, )(?:in (?:the )?future|(?:for )?next time)\b(?! (?:state|version|release|you will|i|the|it|this|that)\b)|\b(?:in (?:the )?future|next time)(?:,? please)?$`
const WISHES =
  /\b(?:i(?: want| expect|(?:'d| would) (?:like|prefer))|we(?:'ll| will)?|let's) (?!to (?:know|see)|see|need)\w/
const CALLED_A_RULE = pattern`\b(?:(?:that|it)(?:'s| is) (?:the|our|a) (?:\w+ )?(?:rule|convention|policy)(?: here)?\W*$|no exceptions\W*$
  |^(?:our|my|the (?:team|house|project|repo)(?:'s)?|(?:the )?general) (?:rule|convention|policy)(?: here)?(?: is\b|:)|^the (?:rule|convention|policy)(?: here)? is (?:that|to)\b|rule of thumb\b
  |(?:get in(?:to)? the|make (?:it )?a) habit\b)`
const TRAILING_ABSOLUTE = /(?:,| -| ?—) ?(?:always|ever)\W*$/
const IN_GENERAL = /^(?:in general|generally(?: speaking)?)\b/
/** `Whenever you change the schema` is any such occasion. So is `when you add an endpoint`, but not `when you are done`. */
const EVERY_OCCASION =
  /^(?:whenever|(?:every|each|any) ?time) (?:you|we)\b(?!(?:'re| are) ready| (?:can|get a chance)\b)/
const ANY_OCCASION = /^when (?:(?:you|we) \w+ (?:an?|new|any) |\w+ing (?!the\b|it\b|on\b))/

// Words that say so of one part of a sentence.
const ABSOLUTE =
  /^(?:(?:you|we)(?: (?:should|must|need to|have to))? )?(?:always|never)\b(?! mind)|^(?:do not|don't) ever\b/
/** `You never ran it` and `we always get a timeout` report what happens. */
const REPORTS =
  /^(?:you|we) should never have \w+(?:ed|en|ne)\b|^(?:you|we) (?:always|never) (?:\w+ed|ran|did|got|get|see|saw|had|have|said|told|wrote|made|seem|end|hit|forget|do this|know)\b/
const BAN =
  /^(?:(?:you|we) )?(?:don't|do not|(?:should|must) not|shouldn't|mustn't|avoid|no more) (?!worry|bother|mind|know|think|care|need|have|want|see|forget|get|understand|seem|stop)(.+)/
const HANDS_OFF = /^((?:hands off|leave(?=.* (?:alone|untouched|out of))) .+)/
const STOP =
  /^(?:stop|quit) (?!working|trying|looking|waiting|thinking|investigating|searching|polling|watching|monitoring|debugging|everything|\w*thing\b)(?:force[- ]|[a-z]+-)?\w+ing\b/
const THIS_PROJECT = /\b(?:in|on|for) (?:this|our) (?:repo|repository|project|codebase|team)\b/
const HERE = pattern`\bhere\b|${THIS_PROJECT}`
const OUR_CUSTOM = /^we (?:only |all )?(?!need|want|get|see|know|seem|end|hit|miss|lack|lose|fail)([a-z-]+)/
/** `No default exports`, as opposed to `no tests ran`. */
const NONE =
  /^no (?!need|idea|clue|luck|changes?\b|errors?\b|issues?\b|problems?\b)(?:[\w`-]+ ){1,3}(?<!ed |found |ran |exists? )(?:in|on) (?:this|our) /
const EVERYWHERE =
  /\b(?:everywhere|wherever (?:we|you) can|(?:where|when)(?:ever)? possible|across the (?:board|codebase)|(?:for|with|after|before) (?:every|each|any) (?:new )?(?:change|commit|push|pr|feature|fix))\b/
const ASKS_FOR_PRACTICE = /^(?:(?:let's )?make sure|we(?: should)?|you should|use|prefer|keep|write|add|run|update)\b/
const OBLIGED = pattern`(?:should|must|needs?|ha(?:s|ve) to|requires?|shouldn't)\b(?! (?:to )?(?:now |all )?(?:pass|fail|be (?:green|passing|fixed|fine)))`
/** `Every PR needs a changeset`, `new code must have tests`. */
const EVERY_PIECE_OF_WORK = pattern`^(?:(?:(?:all|every|each|any) )?new (?:\w+ ){1,2}|(?:all|every|each|any) (?:prs?|pull requests?|commits?|(?:bug ?)?fix(?:es)?|features?|changes?|(?:code )?comments|migrations?|commit messages?) )${OBLIGED}`
/** `Commit messages should be short` is about all of them. */
const WORK_PRODUCTS = pattern`^(?:(?:the|all|every|each|our|your|new) )*(?:(?:commit|prs?|pull request)(?: and \w+)? (?:messages|titles|descriptions|(?<!the \w+ )(?:message|title|description))|commits|prs|pull requests|branch names
  |(?<!the )(?:tests|(?:code )?comments|migrations|docs|branches)) (?!need (?!to))${OBLIGED}`
const WHERE_WORK_GOES = /^(?:all )?(?:prs|pull requests|tests|migrations|commits) (?:go|belong|live|target)\b/
/** `Secrets never go in the repo`, `migrations are always reversible`. */
const ALWAYS_SO =
  /^(?:secrets|credentials|prs|commits|migrations|branches|generated \w+) (?:(?:are|should|must) )?(?:always|never) (?!seem|fail|work|get|end)/
/** `The snapshot should never be edited` tells the agent what to leave alone, where `never be shown` is a design. */
const NEVER_TO_BE_CHANGED = pattern`^(?!it |they )(?:\S+ ){1,4}(?:should|must) (?:never|not ever|not(?=.* ever$)) be (?:hand-)?(?:edited|modified|touched|committed|updated(?=(?: by hand| manually| ever)*$))`
const ONLY_WHEN_ASKED =
  /^\w+.* only (?:when|if|after) (?:i (?:explicitly )?(?:tell|ask|say|approve)|(?:you're |you are )?(?:asked|told))\b/
/** A choice between programs that opens like this corrects the agent: `no, use pnpm`. */
const CORRECTS = /^(?:no+|nope|nah|wrong|i meant|you (?:used|ran))\b/
const MAX_CORRECTION_CHARS = 120
const WITHOUT_ASKING =
  /^(?:no need to|(?:you )?don't (?:need|have) to|don't) ask (?:me )?(?:before|for permission|every time)/
const ONE_FOR_EACH = /^(?:only )?one (?:commit|pr|branch|pull request) (?:per|for each|at a time)\b/
/** Alone, these only put off a step, or keep the agent to talking for a turn. */
const FOR_NOW = pattern`^(?:\w+ (?:or|and) )?(?:(?!commit)\w+ (?:anything|it|them|that|any (?:changes|code|files))|commit (?:anything|it|them|that|the changes)
  |(?:commit|push|merge|deploy|stash|test)(?:ing)?|(?:touch|change|modify|edit|fix|run|add|write|update|remove|delete|create|open) (?:the|an?) .*
  |(?:run|write|add|touch|change|modify|fix|update) (?:any )?(?:existing )?tests\b.*)(?: please)?$`
/** A bare plural names a whole kind: `ticket numbers`, and not `the ticket numbers`. */
const WHOLE_KIND =
  /^(?:put|add|use|leave|include|write|mention|commit) (?:(?!the |an? |any |my |your |those |more )[\w-]+ ){0,2}\w+[^s]s\b/
/** Without one of these, `I said commit` only repeats a command. */
const SAYS_HOW = /\b(?:no|not|don't|before|after|instead|only|first|except|excluding|without)\b/
const ASIDE = / ?\((?:e\.g|i\.e|for example|like|see)[^()]*\)/g
const PREFACE_WORDS = 3
const PART_END =
  /[,;:] | ?— ?| (?:–|--?) | (?:because|since|otherwise|so that) | (?:and|but) (?=don't|do not|never|always)|[.!]+$/

/** How surely a sentence of a turn lays down a rule for later sessions too, if it does. */
export function standingOf(sentence: Sentence, bindings: readonly Binding[] = []): number | undefined {
  const { plain, dictated, context, phrase } = sentence
  if (dictated) return STANDING.insisted
  const said = normalised(plain?.text ?? phrase.text)
  if (isQuestion(said) && !(FROM_NOW_ON.test(said) && /\b(?:can|could|would) you\b/.test(said))) return undefined
  if (TEMPORARY.test(said)) return undefined
  if (isForLater(said)) return STANDING.explicit
  if (context.genre === 'report') return undefined
  const standing = Math.max(standingOfWhole(said, sentence), standingOfParts(said, sentence, bindings))
  if (plain?.insists && (standing > 0 || bindings.length > 0)) return STANDING.insisted
  if (plain?.insists && directiveForce(said) && PRACTICE.test(said) && SAYS_HOW.test(said)) return STANDING.customary
  if (standing === 0) return isCorrectedChoice(sentence, bindings) ? STANDING.customary : undefined
  if (plain?.complains) return Math.min(standing, bindings.length > 0 ? STANDING.implied : STANDING.complaint)
  // `Remember to` is said of one errand as often as of a habit.
  const isReminder = /^always\b/.test(said) && /^(?!.*\balways\b).*\b(?:remember|forget) to\b/.test(phrase.norm)
  if (!isReminder) return standing
  const isHabit = bindings.length > 0 || PRACTICE.test(said) || isHabitual(said.slice('always '.length))
  return isHabit ? STANDING.implied : undefined
}

function isCorrectedChoice({ phrase }: Sentence, bindings: readonly Binding[]): boolean {
  const opening = phrase.source.text.slice(0, MAX_CORRECTION_CHARS).toLowerCase()
  return (
    phrase.end <= MAX_CORRECTION_CHARS &&
    CORRECTS.test(opening) &&
    bindings.some((binding) => expandBinding(binding).instead)
  )
}

/** In `cache it so that we are faster next time`, the later time is only the purpose. */
function isForLater(said: string): boolean {
  if (!FROM_NOW_ON.test(said) || /\bso (?:that )?(?:we|it)\b/.test(said)) return false
  return directiveForce(said) !== undefined || (WISHES.test(said) && !/\b(?:future|next time|might|maybe)\b/.test(said))
}

/** The standing that a sentence has by words outside its directive, or 0. */
function standingOfWhole(said: string, { context }: Sentence): number {
  if (CALLED_A_RULE.test(said) && !PARTICULAR.test(said)) return STANDING.explicit
  const directs = directiveForce(said) !== undefined
  const isAboutWork = PRACTICE.test(said) || CONDUCT.test(said)
  if (TENTATIVE.test(said) || (DESIGN.test(said) && !isAboutWork)) return 0
  if (TRAILING_ABSOLUTE.test(said) && (directs || /^no |\bfirst\b/.test(said))) return STANDING.explicit
  if (!directs) return 0
  if (EVERY_OCCASION.test(said) && (isAboutWork || /^(?:\w+ ){1,2}you\b/.test(said))) return STANDING.explicit
  const isGeneral = IN_GENERAL.test(said) || (ANY_OCCASION.test(said) && context.genre !== 'task')
  return isGeneral && isAboutWork && !PARTICULAR.test(said) ? STANDING.customary : 0
}

/** The best standing among a sentence's parts, or 0. */
function standingOfParts(said: string, sentence: Sentence, bindings: readonly Binding[]): number {
  const parts = said
    .replace(ASIDE, '')
    .split(PART_END)
    .map((part) => part.replace(LEAD_IN, ''))
  const [first = ''] = parts
  // `If it fails, always exit` is one branch of a design, and `if you change it, always` is a rule for the agent.
  if (/^(?:if|when|once|for)\b(?! you\b)/.test(first) && !PRACTICE.test(first)) return 0
  // Further on in a sentence, a weak sign is more often a detail of the request that opens it.
  const opening = first.split(' ').length <= PREFACE_WORDS ? 2 : 1
  const found = parts.map((part) => standingOfPart(part, sentence, bindings) ?? 0)
  return Math.max(0, ...found.filter((standing, at) => at < opening || standing > STANDING.implied))
}

function standingOfPart(part: string, sentence: Sentence, bindings: readonly Binding[]): number | undefined {
  if (TENTATIVE.test(part.replace(/^let's make sure/, '')) || REPORTS.test(part)) return undefined
  const isAboutWork = PRACTICE.test(part) || CONDUCT.test(part) || bindings.length > 0
  if (!isAboutWork && DESIGN.test(part)) return undefined
  const isTask = sentence.context.genre === 'task'
  if (ABSOLUTE.test(part) && directiveForce(part)) return isAboutWork || !isTask ? STANDING.explicit : undefined
  if (ALWAYS_SO.test(part) || (ONLY_WHEN_ASKED.test(part) && isAboutWork)) return STANDING.customary
  const banned = (BAN.exec(part) ?? HANDS_OFF.exec(part))?.[1]
  if (isCustom(part, banned !== undefined, isAboutWork)) return STANDING.customary
  if (banned && /^commit(?:ting)? th(?:at|is|ose|ese) files?$/.test(banned))
    return bindings.length > 0 ? STANDING.customary : STANDING.complaint
  if (PARTICULAR.test(part)) return undefined
  if (NEVER_TO_BE_CHANGED.test(part) && !isTask) return STANDING.customary
  if (STOP.test(part))
    return /^\w+ \w+(?: (?:it|that|them))?$/.test(part) && !isAboutWork ? undefined : STANDING.customary
  const asBan = banned === undefined ? undefined : standingOfBan(part, banned, sentence, bindings)
  if (asBan) return asBan
  const isEverywhere = EVERYWHERE.test(part) && ASKS_FOR_PRACTICE.test(part)
  if (isAboutWork && (isEverywhere || (EVERY_PIECE_OF_WORK.test(part) && !isTask))) return STANDING.customary
  return [WORK_PRODUCTS, WHERE_WORK_GOES, WITHOUT_ASKING, ONE_FOR_EACH].some((wording) => wording.test(part))
    ? STANDING.implied
    : undefined
}

/** `We squash merges here`. A bare `here` may also be a place in the code, so then the rest must show a custom. */
function isCustom(part: string, isBan: boolean, isAboutWork: boolean): boolean {
  if (NONE.test(part)) return THIS_PROJECT.test(part) && isAboutWork
  if (/^we only (?:ever )?(?:do|use|ship|allow|accept|merge|deploy|release|publish) /.test(part)) return isAboutWork
  if (!/^we /.test(part) || !HERE.test(part)) return false
  const verb = OUR_CUSTOM.exec(part)?.[1] ?? ''
  return (isBan || isVerb(verb)) && (THIS_PROJECT.test(part) || isAboutWork || /^(?:don|do|use|prefer)$/.test(verb))
}

/** `banned` is the deed, in a ban that does not say how long it holds. */
function standingOfBan(
  part: string,
  banned: string,
  { context, block }: Sentence,
  bindings: readonly Binding[],
): number | undefined {
  const isTask = context.genre === 'task'
  if (bindings.some(namesItsObject) && !(isTask && block.kind === 'item'))
    return /^(?:touch|edit|change|modify|delete|read|leave|hands)\b/.test(banned)
      ? STANDING.implied
      : STANDING.customary
  if (isTask) return undefined
  if (CONDUCT.test(part)) return CONSENT.test(part) ? STANDING.customary : STANDING.implied
  if (part.startsWith('no more ') && !/\b(?:errors|failures|warnings|issues|changes|questions)\b/.test(part))
    return STANDING.implied
  if (!PRACTICE.test(part) || FOR_NOW.test(banned)) return undefined
  if (/^we\b/.test(part)) return isHabitual(banned) ? STANDING.customary : undefined
  return WHOLE_KIND.test(banned) ? STANDING.customary : STANDING.implied
}

const STATES_CHOICE = /^(?:use|prefer|keep|stick|follow|avoid|don't|do not|we)\b|\b(?:always|never|must|should)\b/

/** Whether a sentence is part of today's request or design, whatever words such as `must` and `always` it has. */
export function isAboutTask({ phrase: { norm }, context }: Sentence): boolean {
  const said = norm.replace(LEAD_IN, '')
  const isBranch = /^if\b|\bby default\b/.test(said) && (context.register === 'chat' || context.reply !== undefined)
  const isDesign = (isBranch || DESIGN.test(said) || context.genre === 'task') && !PRACTICE.test(said)
  // In `find the parser in this repo`, the project is only where to look.
  const isPlace = THIS_PROJECT.test(said) && !STATES_CHOICE.test(said.replace(THIS_PROJECT, '').replace(/^,? /, ''))
  const isParticular = PARTICULAR.test(said) && context.register === 'chat'
  return isDesign || isPlace || isParticular || TENTATIVE.test(said) || REPORTS.test(said)
}

function isHabitual(deed: string): boolean {
  return HABITUAL_VERBS.has(deed.split(' ', 1)[0] ?? '')
}

/** A ban on a path, a branch, a command or some code. A bare `don't push` only says when. */
function namesItsObject(binding: Binding): boolean {
  const { passed, done, remind, asked } = expandBinding(binding)
  return passed.length + done.length === 0 && !remind && !asked
}

/** A check, a run or a look is asked for once, whatever reason comes with it. */
const ERRAND = pattern`^(?:check|verify|validate|confirm|read|ask|run|restart|rebuild|regenerate|commit|push|rebase|wait|call|put|log|skip|leave|let|set|return)\b
  (?!.*\b(?:before|after|when|whenever|every|each|only|instead|first|with)\b)`
/** Spares something from today's change. */
const AS_IT_IS = /^(?:keep|leave) (?:the (?:existing|current|old)\b|(?:it|that|them)(?: as\b| there|$))/
const WARNS = /\b(?:if|when|unless) (?:you|u)\b|\blast time\b|\b(?:skip|forg[eo]t)/

/** Whether a reason explains a way of working, and not today's request or a fault that is being reported. */
export function explainsPractice({ cue, clause, rule, consequence }: Reason): boolean {
  const { context, phrase } = clause.sentence
  if (context.refused) return true
  if (context.genre === 'report') return false
  const directive = rule?.without(LEAD_IN).topLevel ?? ''
  if (AS_IT_IS.test(directive)) return false
  // A session that opens with composed prose, and asks for no work, opens with its instructions.
  if (context.register === 'prose' && !context.reply && !context.genre) return true
  if (TENTATIVE.test(directive) || PARTICULAR.test(directive) || DESIGN.test(directive)) return false
  if (cue === 'omission' || cue === 'commission') {
    if (TENTATIVE.test(phrase.norm)) return false
    const directs = cue === 'omission' ? directive !== '' : BAN.test(directive) || isHabitual(directive)
    return WARNS.test(phrase.norm) || (directs && !context.genre)
  }
  if (context.genre === 'task' || /^(?:i|we|it|the)\b/.test(directive)) return false
  if (cue === 'otherwise') return !isOneOff(directive)
  const banned = BAN.exec(directive)?.[1]
  if (banned) return HARM.test(consequence.norm) || !FOR_NOW.test(banned)
  return (isHabitual(directive) || /^(?:make sure|be sure|remember)\b/.test(directive)) && !ERRAND.test(directive)
}

function isOneOff(directive: string): boolean {
  return ONE_OFF_VERBS.has(directive.split(' ', 1)[0] ?? '') && !directive.startsWith('make sure')
}

const OWN_ROUTINE = pattern`\b(?:my|our|(?:how|way|when|whenever) (?:i|we))\b|${MARKS_ROUTINE}`
/** `For each file:` loops over today's work, and `The login flow:` describes a program. */
const LOOPS_OR_DESCRIBES = /^for (?:each|every) (?!new|pr\b|pull|commit|release|change|feature|bug|fix)|\bflow\b/

/** Whether steps in a turn are a routine of the writer's, and not those of today's work or of a program. */
export function teachesRoutine({ title, sentences, last: { context } }: ProcedureDraft): boolean {
  if (!isTalk(context)) return true
  const said = [title, ...Array.from(sentences.keys(), ({ phrase }) => phrase)].map((phrase) => phrase?.norm ?? '')
  if (context.genre) return OWN_ROUTINE.test(title?.norm ?? '')
  return !LOOPS_OR_DESCRIBES.test(title?.norm ?? '') || said.some((each) => OWN_ROUTINE.test(each))
}
