// Makes a candidate of words that withdraw a rule, so that promoting it supersedes that rule.

import type { Fact } from '../../../events/knowledge-items.js'
import { readPermission, withReferent } from '../grammar/permissions.js'
import { commandsIn } from '../grammar/tokens.js'
import { pattern } from '../language/lexicon.js'
import type { Sentence } from '../language/sentences.js'
import { candidateFields, contentId } from './candidate.js'
import { referencedCall } from './decontextualise.js'
import { FROM_NOW_ON, STANDING } from './standing.js'

export interface GivenPermission {
  item: Fact
  sentence: Sentence
  /** It may be a mere go-ahead, as `you can run the tests now` mostly is. Then only a rule that it lifts makes it news. */
  mayBeGoAhead: boolean
}

const FOR_GOOD = pattern`${FROM_NOW_ON}|\b(?:any ?more|no longer|whenever you|without asking)\b`

/** The lasting permissions in a session's sentences. */
export function extractPermissions(sentences: readonly Sentence[]): GivenPermission[] {
  return sentences.flatMap((sentence, at) => {
    const { phrase, context } = sentence
    if (context.genre === 'report' || !readPermission(phrase)?.lasts) return []
    const referent = referentOf(sentence, sentences[at - 1])
    const permission = readPermission(phrase, referent)
    if (!permission?.bindings.length) return []
    const text = permission.isVague && referent ? withReferent(phrase.text, referent) : phrase.text
    const fields = { id: contentId('fact', text), text, confidence: STANDING.customary, bindings: [] }
    const item: Fact = { ...candidateFields(fields, [phrase]), kind: 'fact', type: 'project', stance: 'decision' }
    return { item, sentence, mayBeGoAhead: !FOR_GOOD.test(phrase.norm) }
  })
}

/** The command that `it` stands for: the nearest one that the user or the assistant named alone. */
function referentOf({ phrase, context }: Sentence, previous: Sentence | undefined): string | undefined {
  const isSameTurn = previous?.context === context
  const isTurnBefore = previous?.context.position === context.position - 1
  return (
    onlyCommandIn(phrase.text) ??
    (isSameTurn ? onlyCommandIn(previous.phrase.text) : undefined) ??
    referencedCall(context) ??
    (isTurnBefore ? onlyCommandIn(previous.phrase.text) : undefined)
  )
}

function onlyCommandIn(text: string): string | undefined {
  const [command, ...others] = new Set(commandsIn(text))
  return others.length === 0 ? command : undefined
}
