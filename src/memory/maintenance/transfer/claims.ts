import { acceptCall } from '../../../calls/accept.js'
import { acceptExamples, acceptStoredBindings } from '../../../calls/bindings/accept.js'
import { digest } from '../../../events/digest.js'
import { InputError } from '../../../events/errors.js'
import type { CallEvent, EventBody, LedgerEvent } from '../../../events/events.js'
import { acceptEventTime, acceptName } from '../../../events/intake.js'
import type { CandidateEvent, TurnEvent } from '../../../events/knowledge-events.js'
import type { Evidence, Knowledge } from '../../../events/knowledge-items.js'
import { redactValue } from '../../../events/redaction/redact.js'
import type { ExampleEvent, FeedbackEvent } from '../../../events/reflex-events.js'
import { acceptOutcome } from '../../../learners/failures/classify/kept-output.js'
import { BLANK, KNOWLEDGE_TOMBSTONES, withoutForgotten } from '../../../learners/knowledge/forget/tombstones.js'
import { cite, toProposal } from '../../../learners/knowledge/intake/proposals.js'
import { acceptTurn } from '../../../learners/knowledge/intake/turns.js'
import type { ItemRecord } from '../../../learners/knowledge/items.js'
import { MAX_ITEM_CHARS } from '../../../learners/knowledge/review/edit.js'
import { EXAMPLE_TOMBSTONES, exampleHash } from '../../../learners/reflexes/examples.js'
import { phraseCue } from '../../../learners/reflexes/induction/cues.js'
import { acceptTeaching } from '../../../learners/reflexes/intake.js'
import { parseUtterance } from '../../../learners/reflexes/language/utterance.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { ScopeStore } from '../../../store/transaction.js'

/** The field of `Imported` that counts an event. */
export type ClaimOutcome = 'events' | 'known' | 'skipped'

/** Where an event stands in their ledger. */
type Place = { scope: string; seq?: number; at?: string }

const CLAIM_TYPES = new Set(['call', 'turn', 'candidate', 'example', 'feedback'])
/** An item's words stand in it several times: as its text, its parts and its quotes. */
const MAX_CANDIDATE_CHARS = 5 * MAX_ITEM_CHARS
const ID = /^[\w-]{1,64}$/

/** Makes another store's claims into claims of a source, by the checks that live ones pass. It keeps no state. */
export class ClaimImporter {
  constructor(
    private readonly context: MemoryContext,
    private readonly source: string,
  ) {}

  async take(data: ScopeStore, theirs: LedgerEvent): Promise<ClaimOutcome> {
    if (!CLAIM_TYPES.has(theirs.type)) return 'skipped'
    if (await this.findCopy(data, theirs)) return 'known'
    const body = await this.accept(data, theirs).catch(unlessRefused)
    if (!body) return 'skipped'
    const header = { at: acceptEventTime(theirs.at), source: this.source }
    await this.context.ledger.append(data, { ...body, ...header }, this.importKey(theirs))
    return 'events'
  }

  private async findCopy({ events }: ScopeStore, theirs: Place): Promise<LedgerEvent | undefined> {
    return (await events.withKey(this.importKey(theirs)))[0]
  }

  /** The same in every export of their store, even once the event has been pruned there. */
  private importKey({ scope, seq, at }: Place): string {
    return digest('import', this.source, scope, seq, at)
  }

  private async accept(data: ScopeStore, event: LedgerEvent): Promise<EventBody | undefined> {
    if (event.type === 'call') return this.importCall(data, event)
    if (event.type === 'turn') return this.importTurn(data, event)
    if (event.type === 'candidate') return this.importCandidate(data, event)
    return event.type === 'example' || event.type === 'feedback' ? this.importExample(data, event) : undefined
  }

  private async importCall(data: ScopeStore, event: LedgerEvent<CallEvent>): Promise<CallEvent | undefined> {
    const amended = event.amends ? await this.findCopy(data, { ...event, seq: event.amends }) : undefined
    if (event.amends && amended?.type !== 'call') return undefined
    // No host name has a slash, so what their machine lacks is never held against ours.
    const machine = `${this.source}/${event.call.machine ?? 'local'}`
    const { call } = acceptCall({ ...event.call, machine, at: event.at }, () => ({ scope: data.scope }), this.source)
    const result = acceptOutcome(event.call, call, event.result)
    // Their versions are hashes already.
    for (const [name, state] of Object.entries(result.basis ?? {}))
      state.version = acceptName(event.result.basis?.[name]?.version ?? state.version, 'version')
    return {
      type: 'call',
      call: { ...call, input: await withoutForgotten(data, call.input) },
      result: { ...result, output: await withoutForgotten(data, result.output) },
      amends: amended?.seq,
    }
  }

  private async importTurn(data: ScopeStore, event: LedgerEvent<TurnEvent>): Promise<TurnEvent | undefined> {
    const place = event.file === undefined ? undefined : { file: acceptName(event.file, 'file'), line: event.line }
    const turn = acceptTurn({ turn: event, refused: event.refused, place }, this.source)
    if (turn.text.trim() === '') return undefined
    const refused = turn.refused && { ...turn.refused, input: await withoutForgotten(data, turn.refused.input) }
    return { ...turn, text: await withoutForgotten(data, turn.text), refused }
  }

  /** Another store's item as a candidate of the source, unless either store has forgotten any of its words. */
  private async importCandidate(
    data: ScopeStore,
    event: LedgerEvent<CandidateEvent>,
  ): Promise<CandidateEvent | undefined> {
    const { item: given, lessons, verbatim, replaces = [], rewords } = event
    const ids = [given.id, ...(lessons ?? []), ...replaces, ...(rewords ?? [])]
    const isTooLong = given.text.length > MAX_ITEM_CHARS || JSON.stringify(event).length > MAX_CANDIDATE_CHARS
    if (isTooLong || !ids.every((id) => ID.test(id))) throw new InputError('The candidate is out of bounds.')
    const safe = redactValue(given) as Knowledge
    const evidence: Evidence[] = []
    for (const each of safe.evidence)
      evidence.push(repointed(each, await this.findCopy(data, { scope: event.scope, seq: each.event, at: each.at })))
    const { item, gist } = toProposal(
      {
        ...safe,
        status: 'candidate',
        evidence,
        // Their owner is not ours.
        extractor: safe.extractor === 'owner' ? 'proposed' : safe.extractor,
        bindings: given.bindings && (await acceptStoredBindings(given.bindings)),
        examples: given.examples && acceptExamples(given.examples),
      },
      event,
    )

    const forgotten = (await data.documents.get(KNOWLEDGE_TOMBSTONES)).ids
    if (forgotten.includes(item.id) || forgotten.includes(gist ?? item.id)) return undefined
    if (JSON.stringify(await withoutForgotten(data, item)).includes(BLANK)) return undefined
    const own = { replaces: await this.ownIds(data, replaces), rewords: rewords && (await this.ownIds(data, rewords)) }
    return { type: 'candidate', item, gist, lessons, verbatim, ...own }
  }

  /** An import may take the place only of what came from the same source. */
  private async ownIds(data: ScopeStore, ids: readonly string[]): Promise<string[]> {
    const records = await data.knowledge.getAll<ItemRecord>(ids)
    return records.filter(({ source }) => source === this.source).map(({ item }) => item.id)
  }

  private async importExample(data: ScopeStore, event: ExampleEvent | FeedbackEvent): Promise<EventBody | undefined> {
    const { text, intent, response, procedure } = acceptTeaching(event, this.source)
    const { forgotten } = await data.documents.get(
      EXAMPLE_TOMBSTONES,
      exampleHash(phraseCue(parseUtterance(text)).key, intent),
    )
    const words = [text, response]
    if (forgotten || String(await withoutForgotten(data, words)) !== String(words)) return undefined
    return event.type === 'example'
      ? { type: 'example', text, intent, response, procedure }
      : { type: 'feedback', text, intent, good: event.good }
  }
}

/** What would be refused from a live caller is left out. */
function unlessRefused(error: unknown): undefined {
  if (!(error instanceof InputError)) throw error
}

/** A quote points into our copy of its turn, if that has the words. */
function repointed(evidence: Evidence, turn: LedgerEvent | undefined): Evidence {
  const { quote, lead, session, file, line, disk, endsLine, start: claimed = 0 } = evidence
  const at = evidence.at && acceptEventTime(evidence.at)
  if (turn?.type !== 'turn' || !turn.text.includes(quote))
    return { quote, lead, session, at, file, line, disk, endsLine }
  const start = turn.text.startsWith(quote, claimed) ? claimed : turn.text.indexOf(quote)
  return cite({ quote, start, end: start + quote.length }, turn)
}
