import type { Binding, Fact } from '../../types.js'
import { NARROWS } from '../bindings/bindings-of.js'
import { candidate, idOf } from '../candidate.js'
import { bindingsInContext, isProhibited, standalone } from '../context.js'
import { type Clause, clausesOf } from '../grammar/clauses.js'
import { isQuestion, isStatement, LEAD_IN, STANDING } from '../grammar/mood.js'
import { PASSING } from '../grammar/signs.js'
import { hasTopic, pattern } from '../grammar/words.js'
import type { Sentence } from '../read.js'
import type { Phrase } from '../text/phrase.js'
import { adoptedBy } from './accepted.js'
import { directiveKind, labelledKind } from './directives.js'
import { type Kind, statementKind } from './statements.js'

/** A longer sentence is a specification, not something to keep in mind. */
const MAX_FACT_CHARS = 400

const NOTED =
  /^(?:fyi|for (?:future reference|the record)|(?:remember|keep in mind|bear in mind)(?: that|(?=[:,])))[:,]? /
const UNSURE =
  /\b(?:maybe|perhaps|might|probably|i (?:think|guess|wonder)|not sure|what if|suppose we|imagine|pretend)\b/
/** The sentence leans on something that would not come with it. */
const DEPENDENT = pattern`^(?:it|this|that|they|these|those)\b(?! (?:repo|repository|project|codebase|monorepo|is recommended|was decided)|'s (?:recommended|best))
  |^(?:always|never|do not|don'?t) \w+ (?:it|that|this|them)(?: again)?$|:$`
/** These go on from the sentence before, and stay with it. */
export const RIDER = pattern`^(?:unless|except|the (?:only|one) exception|but )|^(?:use|run|prefer) .{1,120} instead\.?$|^instead,? |${NARROWS}`

const BOUND_RULE: Kind = { type: 'project', stance: 'constraint', confidence: 75 }
const DICTATED: Kind = { type: 'project', confidence: 70 }

function clauseKind(clause: Clause): Kind | undefined {
  const { phrase } = clause
  const said = phrase.cut(LEAD_IN.exec(phrase.shape)?.[0].length)
  const noted = NOTED.exec(said.shape)
  const body = said.cut(noted?.[0].length)
  if (DEPENDENT.test(body.shape)) return undefined
  const kind = statementKind(body.text, body.shape) ?? directiveKind(clause)
  return kind ?? (noted && isStatement(body.outline) ? { type: 'knowledge', confidence: 65 } : undefined)
}

function sentenceKind(sentence: Sentence, bindings: readonly Binding[]): Kind | undefined {
  const { phrase, block, intro, heading } = sentence
  const clauses = clausesOf(sentence)
  const label = clauses[1]?.joint === 'colon' ? clauses[0]?.phrase.shape : undefined
  if (label && NOTED.test(`${label}: `))
    return (clauses[1] && clauseKind(clauses[1])) ?? { type: 'knowledge', confidence: 65 }
  const inline = label === undefined ? undefined : labelledKind(label)
  if (inline) return inline
  if (block.kind === 'heading' && clauses[0]?.force !== 'lasting') return bindings.length > 0 ? BOUND_RULE : undefined
  // In a chat, "Requirements:" opens the specification of one job.
  const above =
    block.kind === 'heading' ? undefined : sentence.setting.register === 'file' ? (intro ?? heading) : heading
  const listed = above && !DEPENDENT.test(phrase.shape) ? labelledKind(above.cut().shape) : undefined
  // After a command, `Run the tests` says what the command does.
  const glossary = /^`x+`$/.test(clauses[0]?.phrase.shape ?? '') || block.kind === 'row'
  const own = clauses
    .filter(({ force }) => !glossary || force === 'lasting')
    .map(clauseKind)
    .find(Boolean)
  return (
    listed ??
    (isProhibited(sentence) && sentence.setting.register !== 'chat' ? BOUND_RULE : own) ??
    (bindings.length > 0 ? BOUND_RULE : undefined)
  )
}

function fact(text: string, { confidence, ...kind }: Kind, bindings: Binding[], quotes: readonly Phrase[]): Fact {
  return { ...candidate({ id: idOf('fact', text), text, confidence, bindings }, quotes), kind: 'fact', ...kind }
}

/** The durable fact that a sentence states, if any. `rider` is a next sentence that qualifies it. */
export function factIn(sentence: Sentence, rider?: Sentence): Fact | undefined {
  const { phrase, setting } = sentence
  const adopted = adoptedBy(sentence)
  if (adopted) return fact(adopted.text, { type: 'project', stance: 'decision', confidence: 60 }, [], [adopted, phrase])
  const { shape, text: said } = phrase
  if (said.length > MAX_FACT_CHARS || shape.endsWith(':')) return undefined
  if (isQuestion(shape) && !(STANDING.test(shape) && /\b(?:can|could|would) you\b/.test(shape))) return undefined
  if (setting.register !== 'file' && (PASSING.test(shape) || UNSURE.test(shape))) return undefined
  const text = rider ? `${standalone(sentence)} ${rider.phrase.text}` : standalone(sentence)
  const bindings = bindingsInContext(text, sentence)
  // An exception unbinds a rule, but leaves it a rule.
  const stated = rider && bindings.length === 0 ? bindingsInContext(standalone(sentence), sentence) : bindings
  // "Run the build first, then push" and "pass -v to pytest" are as likely today's task as a rule.
  const lasting = stated.filter(
    ({ type }) =>
      type === 'forbid' ||
      setting.register === 'file' ||
      !/^(?:\w+ )?(?:run|pass|add)\b(?!.*\bbefore (?:\w+ing|every|each|any))/.test(shape),
  )
  const kind = sentenceKind(sentence, lasting) ?? (sentence.dictated ? DICTATED : undefined)
  if (!kind || !hasTopic(said)) return undefined
  return fact(text, kind, bindings, rider ? [phrase, rider.phrase] : [phrase])
}
