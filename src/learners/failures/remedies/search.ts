// Finds remedies for an error that is pasted into a prompt or asked about.

import { stripVTControlCharacters } from 'node:util'
import { wordsOfName } from '../../../calls/family.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { remedySentence } from '../advice.js'
import { type Fix, type KnownFix, offeredFix, publicFix } from '../fix/fix.js'
import { REMEDIES, type Rule } from '../rules/rule.js'
import { storedRules } from '../rules/storage.js'
import { knownErrorsIn } from './known-errors.js'
import { offeredRemedy } from './remedy.js'
import { MAX_SIGNATURE_CHARS, normalise } from './signature.js'

/** The steps that have cured an error, as `recall` gives them beside items. */
export interface Remedy {
  kind: 'remedy'
  /** For `why`. */
  id: string
  scope: string
  /** The error and its steps, as a sentence. */
  text: string
  status: 'active'
  /** The error, normalised, and when it last came up. */
  evidence: { quote: string; at: string }[]
  /** The share of tries in which the steps worked. */
  confidence: number
  fix: Fix
}

/** An error is at the start or the end of what is pasted. */
const END_CHARS = 10_000
/** One word is enough only if it is as long as `ECONNREFUSED` or `migrations`. */
const MIN_LONE_WORD_CHARS = 8

/** Those whose error the text contains. With `byWords`, also those that have all the words of a short query. */
export async function findRemedies(data: ScopeStore, given: string, { byWords = false } = {}): Promise<Remedy[]> {
  const rules = await storedRules(data).about([REMEDIES])
  if (rules.length === 0) return []
  const text = stripVTControlCharacters(
    given.length > 2 * END_CHARS ? `${given.slice(0, END_CHARS)}\n${given.slice(-END_CHARS)}` : given,
  )
  const [named, normal, words] = [[...knownErrorsIn(text)], normalise(text), byWords ? wordsOfName(text) : []]
  const fixFor = (rule: Rule): KnownFix | undefined => {
    const signature = named.find((each) => each.text === rule.part.name)
    if (signature) return offeredRemedy(rule, signature)
    return containsWhole(normal, rule.part.name) || hasWords(rule, words) ? offeredRemedy(rule, {}) : undefined
  }
  const found = rules.flatMap((rule) => {
    const fix = fixFor(rule)
    return fix ? [{ rule, fix }] : []
  })
  return found.sort((a, b) => b.fix.worked - a.fix.worked).map(({ rule, fix }) => toRemedy(data.scope, rule, fix))
}

/** An error about `cart` is not in one about `cart_items`. */
function containsWhole(text: string, error: string): boolean {
  const [, ...rests] = text.split(error)
  return rests.some((rest) => error.length >= MAX_SIGNATURE_CHARS || !/^\w/.test(rest))
}

/** An application's error may hold a customer's data, so it is found only by a caller that has all of it. */
function hasWords({ part, last, fixes }: Rule, words: readonly string[]): boolean {
  const isSpecific = words.length > 1 || (words[0] ?? '').length >= MIN_LONE_WORD_CHARS
  if (last.confidential || !isSpecific) return false
  const known = wordsOfName(`${part.name} ${last.error} ${offeredFix(fixes)?.use ?? ''}`)
  return words.every((word) => known.includes(word))
}

function toRemedy(scope: string, { id, part, last }: Rule, fix: KnownFix): Remedy {
  return {
    kind: 'remedy',
    id,
    scope,
    text: remedySentence(fix, fix.worked, part.name),
    status: 'active',
    evidence: [{ quote: part.name, at: last.at }],
    confidence: fix.worked / (fix.worked + fix.failed),
    fix: publicFix(fix),
  }
}
