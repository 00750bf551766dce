import { pattern } from './words.js'

/** Something goes wrong. */
export const HARM = pattern`\b(?:fail|break(?!point|down|fast)|broke|crash|hang(?:s|ing)?\b|hung\b|corrupt|los(?:e|es|t|s|ing)\b|leak|wip(?:e|ing)
  |overwr|destr[ou]|clobber|eras|nuk|truncat|mangl|silent|stale|drift|diverg|flak|slow|wrong|incorrect|invalid|bug(?:s|gy)\b
  |errors? out|errors\b|throws?\b|raises\b|reject|refus|block(?:s|ed)\b|deadlock|rac(?:e|es|y|ing)\b|conflict|collid|collision
  |times? out|timed out|stall|freez|stuck|confus|mislead|mask(?:s|ed)\b|hid(?:es|den)\b|obscur|wast|expensive|cost(?:s|ly)\b
  |unsafe|insecure|dangerous|risk|vulnerab|brittle|fragile|unreliab|inconsisten|unexpected|unpredictab|regress|outage
  |downtime|pollut|bloat|nois[ey]|miss(?:es|ed)\b|ignored|dropped|drops\b|deletes\b|deleted|discard|stripped|skipped|skips\b
  |defeat|violat|bypass(?:es)\b|expos(?:es|ed)\b|orphan|panic|dies?\b|kills\b|killed|blows? up|blew up|falls? over|goes down
  |went down|t(?:akes?|ook) down|goes red|out of (?:sync|date|memory)|too (?:late|long|many|much|large|big)|hard(?:er)? to
  |impossible|false (?:positive|negative)|gone\b|disappear|vanish|garbage|mess(?:es|ed|y)?\b|forever|twice|deprecated|rate.limit|complain
  |irreversibl|unrecoverabl|no effect|no-op|problems\b|trouble|mistakes|oom\b|injection|duplicat(?:es|ed|ion)\b|churn
  |attack|exploit|ambigu|desync|surpris|error-prone|unbounded|untrusted|hide\b|frozen|obsolete|outdated|unstable|racy|rots?\b|harm(?:s|ful)?\b
  |hurts|starv|exhaust|overflow|infinite|clutter|burns|undefined behavio|nondetermin|non-determin|swallow|revert(?:s|ed)\b|angry|furious
  |(?:looks?|seems?) \w+ (?:and|but|when|even)\b)
  |\b(?:won't|will not|will never|can't|cannot|doesn't|does not|wouldn't|no longer|never (?:gets?|\w+s))\b`

/** One thing brings about, or wards off, another. */
export const EFFECT = pattern`\b(?:prevent(?:s|ing)?|ensur(?:es|ing)|avoid(?:s|ing)|keeps|guarantees|protects|reduces|eliminates
  |improves|enables|allows|lets|helps|saves|preserves|catches|makes|caus(?:e|es|ed|ing)|leads? to|results? in|triggers
  |forces|means|requires|relies|depends|expects|would|will|'ll|ends? up|automatically|gives|provides|easier|faster|safer|cheaper|clearer|source of truth
  |(?:auto-?|re)?generated)\b`

/** A subject that points back at what was just said. */
export const POINTS_BACK = /^(?:it|they|this|that|these|those|both|doing (?:so|this|that)|such)\b/

/** The words limit themselves to the work in hand. */
export const PASSING = pattern`\b(?:for now|right now|this time|just this once|for the moment|at the moment|today|tonight
  |tomorrow|this (?:morning|afternoon|week)|(?<!not )yet|temporarily|in a (?:sec|second|minute|moment)
  |for this (?:one|task|pr|change|run|session|fix|ticket))\b`

/** The writer is asking for work or reporting on it, rather than laying down how work is done. */
export const CHATTING = pattern`\b(?:i (?:want|need|think|guess|see|got|just|was|am|have|don't|tried|wonder|noticed|mean)|i'd|i'm
  |i'll|i've|let'?s|can (?:you|we)|could (?:you|we)|maybe|seems|looks like|thanks|help me|you (?:just|did|added|made))\b`

/** A word or two that stand for something said before. */
export const PRONOUN =
  /^(?:do(?:ing)? )?(?:it|that|this|them|those|these|so)(?: (?:step|part|one|bit|check|flag|command))?$/
