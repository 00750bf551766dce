import { fingerprint } from '../../../calls/parse.js'
import { digest } from '../../../events/digest.js'
import type { CallEvent, LedgerEvent } from '../../../events/events.js'
import type { CandidateEvent } from '../../../events/knowledge-events.js'
import { loadAnalysedCall } from '../../../learners/failures/analyse.js'
import { isDeclined } from '../../../learners/failures/classify/classify.js'
import type { ScopeStore } from '../../../store/transaction.js'

/** A session of one source or of all, or one call in it. The session and the request are hashes. */
export interface ErasureTarget {
  session: string
  source?: string
  call?: { seq: number; request: string }
}

/** What erasing a target takes with it in one scope. It is stored until the work is done, so it holds no words. */
export interface ErasurePlan extends ErasureTarget {
  /** The other events that go whole: copies of a call, and candidates. */
  seqs: number[]
  /** The rules and items whose advice may have quoted what goes. */
  quoting: string[]
  /** The items that go, since nothing else has told them. */
  items: string[]
  /** The items that stay, each with the `seq` of the candidate in which a trusted source told it again. */
  retold: Record<string, number>
}

export function sessionTarget(session: string, source?: string): ErasureTarget {
  return { session: digest(session), source }
}

export function callTarget({ seq, source, call }: LedgerEvent<CallEvent>): ErasureTarget {
  return { ...sessionTarget(call.session, source), call: { seq, request: fingerprint(call) } }
}

export function isInSession(target: ErasureTarget, source: string, session: string | undefined): boolean {
  return source === (target.source ?? source) && session !== undefined && digest(session) === target.session
}

/** Whether an event is one of the target's own: a call, a hold, a turn, or what came of a written rule. */
export function belongsTo(target: ErasureTarget, event: LedgerEvent): boolean {
  const { call } = target
  if ('session' in event) return !call && isInSession(target, event.source, event.session)
  if (event.type !== 'call' && event.type !== 'hold') return false
  if (!isInSession(target, event.source, event.call.session)) return false
  if (!call || call.seq === event.seq) return true
  // A log shows a held call as one that was declined.
  return (event.type === 'hold' || isDeclined(event.result)) && fingerprint(event.call) === call.request
}

/** Whether a turn is the user's refusal of the target call, and so holds a copy of it. */
export function refuses(target: ErasureTarget, event: LedgerEvent): boolean {
  if (event.type !== 'turn' || !event.refused || !target.call) return false
  return isInSession(target, event.source, event.session) && fingerprint(event.refused) === target.call.request
}

/** Makes a plan from a whole ledger, masked events too, since a rollback can be undone. */
export class ErasurePlanner {
  private isFound = false
  private readonly seqs = new Set<number>()
  private readonly calls = new Set<number>()
  private readonly turns = new Set<number>()
  /** For each copy of an amended call, all its copies. */
  private readonly copies = new Map<number, number[]>()
  private readonly idsByGist = new Map<string, string[]>()
  private readonly quoting = new Set<string>()
  private readonly items = new Set<string>()
  private readonly retold = new Map<string, number>()

  constructor(private readonly target: ErasureTarget) {}

  /** Nothing if the ledger has no trace of the target. */
  get plan(): ErasurePlan | undefined {
    if (!this.isFound) return undefined
    return {
      ...this.target,
      seqs: [...this.seqs],
      quoting: [...this.quoting],
      items: [...this.items].filter((id) => !this.retold.has(id)),
      retold: Object.fromEntries(this.retold),
    }
  }

  /** Takes each event in order of arrival. */
  async read(data: ScopeStore, event: LedgerEvent): Promise<void> {
    const isOwn = belongsTo(this.target, event)
    this.isFound ||= isOwn
    if (event.type === 'call') await this.readCall(data, event, isOwn)
    else if (event.type === 'candidate') this.readCandidate(event)
    else if (event.type === 'turn' && (isOwn || refuses(this.target, event))) this.turns.add(event.seq)
    else if (event.type === 'hold' && !event.written && this.calls.size > 0) {
      const { id } = event.advice
      // A rule that has gone, or that an older learner named, cannot be traced to its calls.
      if (!(await data.rules.get(id)) && !(await data.knowledge.get(id))) this.quoting.add(id)
    }
  }

  private async readCall(data: ScopeStore, event: LedgerEvent<CallEvent>, isOwn: boolean): Promise<void> {
    const { seq, amends } = event
    const copies = amends === undefined ? [seq] : [...(this.copies.get(amends) ?? [amends]), seq]
    if (copies.length > 1) this.copies.set(seq, copies)
    const goes = isOwn || copies.some((each) => this.calls.has(each))
    if (goes) this.calls.add(seq)
    if (goes && copies.length > 1) for (const each of copies) this.seqs.add(each)
    // A fix is learned within a session, so the rule of any earlier failure there may quote the call.
    const isEarlier = seq < (this.target.call?.seq ?? 0) && isInSession(this.target, event.source, event.call.session)
    const taught = (goes || isEarlier) && (await loadAnalysedCall(data, event)).target
    if (taught) this.quoting.add(taught.id)
  }

  private readCandidate(event: LedgerEvent<CandidateEvent>): void {
    const { item, gist = item.id } = event
    // A lesson from a refusal names the call as its step.
    const mayQuoteCall = item.kind === 'lesson' && item.step !== undefined
    const goes = item.evidence.some(({ event: turn = 0, session }) =>
      this.target.call
        ? this.turns.has(turn) && mayQuoteCall
        : this.turns.has(turn) || isInSession(this.target, event.source, session),
    )
    const wordings = [...new Set(this.idsByGist.get(gist)).add(item.id)]
    this.idsByGist.set(gist, wordings)
    if (goes) {
      this.isFound = true
      this.seqs.add(event.seq)
      this.items.add(item.id)
      // Advice names the first wording of a teaching, and may quote a later one.
      for (const id of wordings) this.quoting.add(id)
    } else if (this.items.has(item.id) && !this.retold.has(item.id) && !event.barred)
      this.retold.set(item.id, event.seq)
  }
}
