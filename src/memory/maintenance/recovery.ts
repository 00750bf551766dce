import { CONTROL_SCOPE } from '../../events/control-events.js'
import { type EventBody, type LedgerEvent, LOCAL_SOURCE } from '../../events/events.js'
import { parseJson } from '../../events/json.js'
import { KNOWLEDGE_TOMBSTONES } from '../../learners/knowledge/forget/tombstones.js'
import { EXAMPLE_TOMBSTONES } from '../../learners/reflexes/examples.js'
import { ERASED } from '../../ledger/erasures.js'
import { STORED_TOKENS } from '../../ledger/trust/token-fold.js'
import { Salvage } from '../../store/sqlite/salvage.js'
import type { Collection } from '../../store/tables/documents.js'
import type { EventRow } from '../../store/tables/ledger-rows.js'
import { checkEvent, type EventRecord } from './event-schema.js'
import { HEADER, Summary } from './transfer/format.js'

/** The events of one scope that could not be read. The control scope is ''. */
export interface Loss {
  scope: string
  events: number
  /** The times of the readable events on either side of all that were lost. */
  after?: string
  before?: string
}

/**
 * What is readable of a damaged store, as an export. A lost event keeps its place as an erased one. How far logs were
 * read is left out, so that `learn` reads them again and finds what is missing.
 */
export class Recovery {
  events = 0
  readonly lost: Loss[] = []
  /** Tokens that may have been revoked by a lost event, and so are revoked now. */
  readonly revoked: string[] = []
  readonly salvage: Salvage

  constructor(path: string) {
    this.salvage = new Salvage(path, [
      KNOWLEDGE_TOMBSTONES.name,
      EXAMPLE_TOMBSTONES.name,
      STORED_TOKENS.name,
      ERASED.name,
    ])
  }

  *lines(): Generator<string> {
    const summary = new Summary()
    yield summary.add(HEADER)
    for (const [scope, end] of this.salvage.extents)
      if (isScope(scope)) for (const record of this.recoverLedger(scope, end)) yield summary.add(record)
    yield JSON.stringify(summary.trailer())
  }

  private *recoverLedger(scope: string, end: number): Generator<EventRecord> {
    const [loss, gaps] = [{ scope, events: 0 } as Loss, new Set<number>()]
    const safeguards: LedgerEvent[] = []
    let at: string | undefined
    for (let seq = 1; seq <= end; seq++) {
      const [found] = this.salvage.copiesOf(scope, seq).flatMap(readable)
      if (found) {
        const { record, event } = found
        if (gaps.has(seq - 1)) loss.before = event.at
        if (/^(?:forget|token|revoke|erasure)/.test(event.type)) safeguards.push(event)
        at = event.at
        this.events++
        // If the event that it amends is lost, an amendment is the call itself.
        const isOrphan = event.type === 'call' && gaps.has(event.amends ?? 0)
        yield isOrphan ? { ...record, body: { ...record.body, amends: undefined } } : record
      } else {
        Object.assign(loss, { events: gaps.add(seq).size, after: gaps.size === 1 ? at : loss.after, before: undefined })
        yield toRecord(scope, seq, { type: 'erased' }, at ?? new Date(0).toISOString())
      }
    }
    if (loss.events > 0) this.lost.push(loss)
    const repairs = scope === CONTROL_SCOPE ? this.revocations(safeguards) : this.lostTombstones(scope, safeguards)
    const records = repairs
      .map((body) => toRecord(scope, 1, body))
      .concat(scope === CONTROL_SCOPE ? this.lostErasures(safeguards) : [])
      .filter((record) => 'event' in checkEvent(record))
    yield* records.map((record, index) => ({ ...record, seq: end + index + 1 }))
  }

  /** The tombstones that the store had derived and whose events are gone. */
  private lostTombstones(scope: string, events: LedgerEvent[]): EventBody[] {
    const kept = new Set(
      events.flatMap((event) =>
        event.type === 'forget' ? event.ids : event.type === 'forget-example' ? event.tombstones : [],
      ),
    )
    return this.salvage.documents.flatMap((document): EventBody[] => {
      if (document.scope !== scope) return []
      if (document.shelf === EXAMPLE_TOMBSTONES.name)
        return kept.has(document.id) ? [] : [{ type: 'forget-example', tombstones: [document.id] }]
      const { ids = [], tombstones = [] } = parseDocument(KNOWLEDGE_TOMBSTONES, document.body) ?? {}
      return ids.every((id) => kept.has(id)) ? [] : [{ type: 'forget', ids, tombstones }]
    })
  }

  /** The same for the hashes of erased calls and sessions. Each keeps its time, since what came after it may be stored. */
  private lostErasures(events: LedgerEvent[]): EventRecord[] {
    const kept = new Set(
      events.flatMap((event) => (event.type === 'erasure' ? event.hashes.map((hash) => hash + event.at) : [])),
    )
    return this.salvage.documents.flatMap(({ shelf, id, body }) => {
      const at = shelf === ERASED.name && id !== '' && parseDocument(ERASED, body)?.at
      return at && !kept.has(id + at) ? [toRecord(CONTROL_SCOPE, 1, { type: 'erasure', hashes: [id] }, at)] : []
    })
  }

  /** Revokes each token unless its document can be read, and shows that it had not been revoked. */
  private revocations(events: LedgerEvent[]): EventBody[] {
    const ids = (type: string): string[] =>
      events.flatMap((event) => (event.type === type && 'id' in event ? event.id : []))
    const isGood = (id: string): boolean => {
      const copies = this.salvage.documents.filter(
        (document) => document.shelf === STORED_TOKENS.name && document.id === id,
      )
      const tokens = copies.map(({ body }) => parseDocument(STORED_TOKENS, body)?.token)
      return tokens.length > 0 && tokens.every((token) => token && !token.revokedAt)
    }
    this.revoked.push(...ids('token').filter((id) => !ids('revoke').includes(id) && !isGood(id)))
    return this.revoked.map((id) => ({ type: 'revoke', id }))
  }
}

/** Damage to a row's scope can make a name that no scope could have. The row counts as lost from the scope it was in. */
function isScope(name: string): boolean {
  return 'event' in checkEvent(toRecord(name, 1, { type: 'erased' }))
}

function readable(row: EventRow): { record: EventRecord; event: LedgerEvent }[] {
  const record = { ...row, body: parseJson(row.body) as object }
  const checked = checkEvent(record)
  return 'event' in checked ? [{ record, event: checked.event }] : []
}

function parseDocument<Document>(_collection: Collection<Document>, body: string): Partial<Document> | undefined {
  return (parseJson(body) ?? undefined) as Document | undefined
}

function toRecord(
  scope: string,
  seq: number,
  { type, ...body }: EventBody,
  at = new Date().toISOString(),
): EventRecord {
  return { scope, seq, at, source: LOCAL_SOURCE, type, key: null, body }
}
