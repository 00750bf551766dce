import { digest } from '../../../events/digest.js'
import { InputError } from '../../../events/errors.js'
import { acceptName, acceptTime } from '../../../events/intake.js'
import type { Edit } from '../../../events/knowledge-events.js'
import type { Evidence, Knowledge } from '../../../events/knowledge-items.js'
import type { MemoryContext } from '../../../ledger/context.js'
import type { ScopeStore } from '../../../store/transaction.js'
import { ID_CHARS } from '../extract/candidate.js'
import { readStatement } from '../extract/extract.js'
import { BLANK, blankSpans, withoutForgotten } from '../forget/tombstones.js'
import { type ItemRecord, type KnownItem, loadItem } from '../items.js'
import { acceptEdit, acceptText } from '../review/edit.js'
import { appendReview, promote } from '../review/review.js'
import { appendCandidate } from './append.js'
import { toProposal } from './proposals.js'

/** Words to keep verbatim, apart from the redaction of secrets. */
export interface ProposeInput {
  text: string
  session?: string
}

/** The owner may set the bindings in place of those that the words imply, and make them strict. */
export type RememberInput = ProposeInput & Pick<Edit, 'bindings' | 'strict'>

/** The caller chose these words, and there is no evidence that the user said them. */
const PROPOSED_CONFIDENCE = 0.5

/** Active at once for the owner, and a candidate from anyone else. */
export async function remember(context: MemoryContext, input: RememberInput): Promise<KnownItem> {
  if (context.role !== 'owner') return proposeStatement(context, input)
  const stated = toItem(input, { confidence: 1, extractor: 'owner' })
  const { bindings, strict } = input
  return context.store.writeScope(context.locate().scope, async (data) => {
    let item = await storeStatement(context, data, stated)
    if (bindings !== undefined || strict !== undefined) {
      const edit = await acceptEdit({ bindings, strict }, item)
      item = await appendReview(context, data, { id: item.id, action: 'edit', edit })
    }
    return promote(context, data, item, [])
  })
}

/** Always a candidate, unless the same words have been reviewed already. */
export async function proposeStatement(context: MemoryContext, input: ProposeInput): Promise<KnownItem> {
  const item = toItem(input, { confidence: PROPOSED_CONFIDENCE, extractor: 'proposed' })
  return context.store.writeScope(context.locate().scope, async (data) => {
    if ((await withoutForgotten(data, item.text)) !== item.text)
      throw new InputError('The owner had these words forgotten, so they cannot be proposed again.')
    return storeStatement(context, data, item)
  })
}

/** The words as one item, of the kind that the rules find in them. */
function toItem(input: ProposeInput, origin: Pick<Knowledge, 'confidence' | 'extractor'>): Knowledge {
  const text = acceptText(input?.text)
  const session = input.session == null ? undefined : acceptName(input.session, 'session')
  const { item: extracted, bindings } = readStatement(text)
  const id = digest('statement', text).slice(0, ID_CHARS)
  const cited = ({ quote }: Pick<Evidence, 'quote'>): Evidence => ({ quote, session, at: acceptTime(undefined) })
  const base = { id, text, status: 'candidate' as const, evidence: [cited({ quote: text })], ...origin }
  const item: Knowledge = extracted ? { ...extracted, ...base } : { ...base, kind: 'fact', type: 'knowledge' }
  if (bindings.length > 0) item.bindings = bindings
  if (item.kind !== 'procedure') return item
  const lessons = item.lessons.map((each) => ({
    ...each,
    ...origin,
    procedure: id,
    evidence: each.evidence.map(cited),
  }))
  const quotes = [extracted, ...item.lessons].flatMap((each) => each?.evidence ?? [])
  const notes = unquotedText(text, quotes)
  return { ...item, lessons, ...(notes && { notes }) }
}

function unquotedText(text: string, quotes: Evidence[]): string {
  const pieces = blankSpans(text, quotes).split(BLANK)
  return pieces
    .filter((piece) => /\p{L}/u.test(piece))
    .map((piece) => piece.trim())
    .join(' ')
}

async function storeStatement(context: MemoryContext, data: ScopeStore, item: Knowledge): Promise<KnownItem> {
  const header = { at: acceptTime(undefined), source: context.source }
  const proposal = { ...toProposal(item, header), verbatim: true }
  // The very same words may have been extracted already, under another id.
  const alike = proposal.gist ? await data.knowledge.withDedupKey<ItemRecord>(proposal.gist) : []
  const { id } = alike.find((each) => each.item.text === item.text)?.item ?? item
  await appendCandidate(context, data, { ...proposal, item: { ...proposal.item, id } })
  for (const lesson of item.kind === 'procedure' ? item.lessons : [])
    await appendCandidate(context, data, toProposal(lesson, header))
  return loadItem(data, id)
}
