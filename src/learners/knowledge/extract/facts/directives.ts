import type { Stance } from '../../types.js'
import type { Clause } from '../grammar/clauses.js'
import { forceOf, STANDING } from '../grammar/mood.js'
import { pattern } from '../grammar/words.js'
import type { Kind } from './statements.js'

/** About how the agent treats the person, rather than about the work. */
const MANNER = pattern`\b(?:answers|responses|replies|explanations|one-liners|apologi[sz]\w+|emojis?|(?:be|more|less|so|too) (?:concise|brief|terse|verbose|direct|formal)
  |(?:ask|tell|give|show|warn|call|address|check with|talk to) me|ask (?:first|before)|(?:answer|reply|respond) in|small talk|preamble)\b`
const OF_MANNER_ALONE =
  /^(?:please )?(?:(?:don't|do not|stop) (?:giv\w+ me|apologi[sz]\w+|be|being)|(?:keep|make) (?:your |the )?(?:answers|responses|replies|explanations)|be (?:more |less )?(?:concise|brief|terse|verbose))\b/
const SYSTEM =
  /^(?:(?:all|every|each|any|no) |(?:we|(?:the|our) (?:\w+ )?(?:api|app|system|service|product|project|library|code|site|data|build|server))\b)/
const NEGATIVE = /\b(?:never|not|don'?t|avoid|no|mustn't|can't|cannot|forbidden|banned|prohibited|only)\b/

const LABELS: [RegExp, Stance][] = [
  [/\b(?:decisions?|decided|adrs?)\b/, 'decision'],
  [/\b(?:constraints?|limitations?|restrictions?|invariants?)\b/, 'constraint'],
  [/\brequirements?\b/, 'requirement'],
  [/\bpreferences?\b/, 'preference'],
  [/\b(?:recommendations?|recommended)\b/, 'recommendation'],
]

function kindOf(stance: Stance, confidence: number): Kind {
  if (stance === 'recommendation') return { type: 'knowledge', stance, confidence }
  return { type: stance === 'preference' ? 'preference' : 'project', stance, confidence }
}

/** The kind that a heading or a label such as `Decision:` gives to what stands under it. */
export function labelledKind(label: string): Kind | undefined {
  const short = label.split(' ').length <= 3 && !/\b(?:open|pending|no|tree|file|install)\b/.test(label)
  const stance = short ? LABELS.find(([word]) => word.test(label))?.[1] : undefined
  return stance && kindOf(stance, 75)
}

function stanceOf(shape: string): Stance {
  if (/^prefer\b/.test(shape)) return 'preference'
  if (/^(?:consider|try to)\b/.test(shape)) return 'recommendation'
  return NEGATIVE.test(shape) ? 'constraint' : 'requirement'
}

/** A directive is a fact if it says that it lasts. In an instruction file, standing there says so. */
export function directiveKind({ phrase, sentence, force }: Clause): Kind | undefined {
  const { register } = sentence.setting
  const { outline } = phrase
  const request = /^(?:also,? )?(?:can|could|would) you (?:please )?(.+)/.exec(outline)?.[1]
  const said = request && STANDING.test(outline) ? forceOf(request) : force
  if (!said) return undefined
  if (MANNER.test(outline) && (said === 'lasting' || register === 'file' || OF_MANNER_ALONE.test(outline))) {
    return { type: 'adaptation', confidence: 75 }
  }
  if (register === 'file') return said === 'task' ? undefined : kindOf(stanceOf(outline), said === 'lasting' ? 75 : 55)
  // "The button must be blue" specifies today's feature.
  const specifies =
    /\b(?:must|shall|should|required)\b/.test(outline) &&
    !SYSTEM.test(outline) &&
    !/^(?:you|always|never)\b/.test(outline)
  return said === 'lasting' && (!specifies || STANDING.test(outline)) ? kindOf(stanceOf(outline), 70) : undefined
}
