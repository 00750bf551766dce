// Adds to a statement the parts that only what is known of its database can give it.

import { CHANGES, type ParsedCall, type Part, part, partKey, writtenName } from '../../../calls/part.js'
import type { DeepReadonly } from '../../../store/tables/documents.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { schemaLikeness } from '../fix/similar-schema.js'
import { isTypo, MISSPELT, stems } from '../fix/similarity.js'
import { hasName, loadKnown, loadKnownBeside, type Names } from './known-schema.js'

export async function markSchema(data: ScopeStore, parsed: ParsedCall): Promise<ParsedCall> {
  const [step, ...more] = parsed.steps
  if (!step || more.length > 0 || parsed.family !== 'sql') return parsed
  const marks: Part[] = []
  for (const each of step.parts.filter(({ database }) => database !== undefined)) {
    marks.push(...respelled(each, await loadKnown(data, each.database)))
    // A write is offered no similar name, so a hold would leave it no way forward.
    if (!step.writes) marks.push(...asLookalike(each, await loadKnownBeside(data, each)))
  }
  return marks.length > 0 ? { ...parsed, steps: [{ ...step, parts: [...step.parts, ...marks] }] } : parsed
}

/**
 * A name that has never worked and is nearly that of one that has is a mistake of its own kind, whatever the name. The
 * mark's `owner` is the key of that table or column.
 */
function asLookalike(named: Part, known: readonly string[]): Part[] {
  const name = writtenName(named)
  const resembles = (other: string): boolean => schemaLikeness(named, other) >= MISSPELT && !mayBeOtherWord(name, other)
  if (hasName(known, name) || !known.some(resembles)) return []
  return [
    part('lookalike', `name${named.database?.suffix}`, name, {
      owner: named.key,
      invalidatedBy: [CHANGES.definitions],
    }),
  ]
}

/** Unless it is a doubled one, a letter may be all that tells two real words apart, as `contacts` and `contracts`. */
function mayBeOtherWord(a: string, b: string): boolean {
  const letters = (name: string): string => stems(name).join('').replace(/(.)\1/g, '$1')
  return letters(a) !== letters(b) && isTypo(letters(a), letters(b))
}

/** So that a rule about `orders` covers `Orders` and `shop.orders`, where they are the same. Quotes keep a name's case. */
function respelled(named: Part, { foldsCase, schema }: DeepReadonly<Names>): Part[] {
  const { kind, name, among, database } = named
  const plain = (table: string): string => {
    const folded = foldsCase && !table.includes('"') ? table.toLowerCase() : table
    return schema && folded.startsWith(`${schema}.`) ? folded.slice(schema.length + 1) : folded
  }
  const tables = among?.tables.map(plain).sort()
  const isSame = among ? tables?.join() === among.tables.join() : named.quoted || plain(name) === name
  if (isSame) return []
  return [
    {
      ...named,
      implied: true,
      ...(among && tables ? { among: { ...among, tables } } : { key: partKey(kind, plain(name) + database?.suffix) }),
    },
  ]
}
