import { InputError } from '../../events/errors.js'
import { readText } from '../../events/text/read-text.js'
import { isObject, nameOf, objectOf } from '../../integrations/transcripts/fields.js'
import type { SpokenTurn } from '../../learners/knowledge/extract/index.js'
import { type JsonRecord, recordsOf } from '../json-records.js'

/** A turn of a snapshot. Labels name it by its id. */
export interface FrozenTurn extends SpokenTurn {
  id: string
}

export const SNAPSHOT_FILE = 'snapshot.jsonl'

/** Room for the largest conversation that `eval sample` reads, in any script. */
const MAX_SNAPSHOT_BYTES = 400_000_000

/** @throws InputError naming the line of a turn that cannot be used. */
export async function readSnapshot(file: string): Promise<FrozenTurn[]> {
  const lines = new Map<string, number>()
  return recordsOf(await readText(file, MAX_SNAPSHOT_BYTES), file).map((record) => {
    const turn = turnOf(record, file)
    const taken = lines.get(turn.id)
    if (taken) throw new InputError(`${file}:${record.line}: the id "${turn.id}" is already used on line ${taken}.`)
    lines.set(turn.id, record.line)
    return turn
  })
}

function turnOf({ value, line }: JsonRecord, file: string): FrozenTurn {
  const { id, role = 'user', text, session, refused } = objectOf(value)
  const name = nameOf(id)?.trim()
  if (!name || typeof text !== 'string') throw new InputError(`${file}:${line}: a turn needs an "id" and a "text".`)
  const speaker = nameOf(role)?.trim().toLowerCase()
  if (speaker !== 'user' && speaker !== 'assistant')
    throw new InputError(`${file}:${line}: "role" must be "user" or "assistant".`)
  return {
    id: name,
    role: speaker,
    text,
    // With no session, a turn stands alone.
    session: nameOf(session) ?? name,
    ...(isObject(refused) && { refused: { tool: nameOf(refused.tool) ?? '', input: refused.input } }),
  }
}
