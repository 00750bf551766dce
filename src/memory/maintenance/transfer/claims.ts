import { acceptCall } from '../../../calls/accept.js'
import { digest } from '../../../events/digest.js'
import { InputError } from '../../../events/errors.js'
import type { CallEvent, EventBody, LedgerEvent } from '../../../events/events.js'
import { acceptEventTime, acceptName } from '../../../events/intake.js'
import type { TurnEvent } from '../../../events/knowledge-events.js'
import type { ExampleEvent, FeedbackEvent } from '../../../events/reflex-events.js'
import { acceptOutcome } from '../../../learners/failures/classify/kept-output.js'
import { withoutForgotten } from '../../../learners/knowledge/forget/tombstones.js'
import { acceptTurn } from '../../../learners/knowledge/intake/turns.js'
import { EXAMPLE_TOMBSTONES, exampleHash } from '../../../learners/reflexes/examples.js'
import { phraseCue } from '../../../learners/reflexes/induction/cues.js'
import { acceptTeaching } from '../../../learners/reflexes/intake.js'
import { parseUtterance } from '../../../learners/reflexes/language/utterance.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { ScopeStore } from '../../../store/scope-store.js'
import { candidateOf } from './candidate.js'

/** The count that an event adds to. */
export type Outcome = 'events' | 'known' | 'skipped'

/** Where an event stands in their ledger. */
type Place = { scope: string; seq?: number; at?: string }

const TAKEN = new Set(['call', 'turn', 'candidate', 'example', 'feedback'])

/** Makes another store's claims into claims of a source, by the checks that live ones pass. It keeps no state. */
export class Claims {
  constructor(
    private readonly context: MemoryContext,
    private readonly source: string,
  ) {}

  async take(data: ScopeStore, theirs: LedgerEvent): Promise<Outcome> {
    if (!TAKEN.has(theirs.type)) return 'skipped'
    if (await this.copyOf(data, theirs)) return 'known'
    const body = await this.accept(data, theirs).catch(unlessRefused)
    if (!body) return 'skipped'
    const header = { at: acceptEventTime(theirs.at), source: this.source }
    await this.context.ledger.append(data, { ...body, ...header }, this.keyOf(theirs))
    return 'events'
  }

  private async copyOf({ events }: ScopeStore, theirs: Place): Promise<LedgerEvent | undefined> {
    return (await events.withKey(this.keyOf(theirs)))[0]
  }

  /** The same in every export of their store, even once the event has been pruned there. */
  private keyOf({ scope, seq, at }: Place): string {
    return digest('import', this.source, scope, seq, at)
  }

  private async accept(data: ScopeStore, event: LedgerEvent): Promise<EventBody | undefined> {
    if (event.type === 'call') return this.callOf(data, event)
    if (event.type === 'turn') return this.turnOf(data, event)
    if (event.type === 'candidate')
      return candidateOf(data, event, this.source, ({ event: seq, at }) => this.copyOf(data, { ...event, seq, at }))
    return event.type === 'example' || event.type === 'feedback' ? this.teachingOf(data, event) : undefined
  }

  private async callOf(data: ScopeStore, event: LedgerEvent<CallEvent>): Promise<CallEvent | undefined> {
    const poorer = event.amends ? await this.copyOf(data, { ...event, seq: event.amends }) : undefined
    if (event.amends && poorer?.type !== 'call') return undefined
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
      amends: poorer?.seq,
    }
  }

  private async turnOf(data: ScopeStore, event: LedgerEvent<TurnEvent>): Promise<TurnEvent | undefined> {
    const place = event.file === undefined ? undefined : { file: acceptName(event.file, 'file'), line: event.line }
    const turn = acceptTurn({ turn: event, refused: event.refused, place }, this.source)
    if (turn.text.trim() === '') return undefined
    const refused = turn.refused && { ...turn.refused, input: await withoutForgotten(data, turn.refused.input) }
    return { ...turn, text: await withoutForgotten(data, turn.text), refused }
  }

  private async teachingOf(data: ScopeStore, event: ExampleEvent | FeedbackEvent): Promise<EventBody | undefined> {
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
