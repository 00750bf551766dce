// Adds to a statement the parts that only what is known of its database can give it.

import { type ParsedCall, type Part, part, partKey, writtenName } from '../../../calls/part.js'
import type { DeepReadonly } from '../../../store/tables/documents.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { schemaLikeness } from '../fix/similar-schema.js'
import { MISSPELT } from '../fix/similarity.js'
import { hasName, loadKnown, loadKnownBeside, type Names } from './known-schema.js'

export async function markSchema(data: ScopeStore, parsed: ParsedCall): Promise<ParsedCall> {
  const [step, ...more] = parsed.steps
  if (!step || more.length > 0 || parsed.family !== 'sql') return parsed
  const marks: Part[] = []
  for (const each of step.parts.filter(({ database }) => database !== undefined)) {
    marks.push(...respelled(each, await loadKnown(data, each.database)))
    marks.push(...asLookalike(each, await loadKnownBeside(data, each)))
  }
  return marks.length > 0 ? { ...parsed, steps: [{ ...step, parts: [...step.parts, ...marks] }] } : parsed
}

/**
 * A name that has never worked and is nearly that of one that has is a mistake of its own kind, whatever the name. The
 * mark's `owner` is the key of that table or column.
 */
function asLookalike(named: Part, known: readonly string[]): Part[] {
  const name = writtenName(named)
  const isNearly = !hasName(known, name) && known.some((other) => schemaLikeness(named, other) >= MISSPELT)
  return isNearly ? [part('lookalike', `name${named.database}`, name, { owner: named.key })] : []
}

/** So that a rule about `orders` covers `Orders` and `shop.orders`, where they are the same. Quotes keep a name's case. */
function respelled(named: Part, { foldsCase, schema }: DeepReadonly<Names>): Part[] {
  const { kind, name, among, database = '' } = named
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
      ...(among && tables ? { among: { ...among, tables } } : { key: partKey(kind, plain(name) + database) }),
    },
  ]
}
