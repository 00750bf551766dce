// The knowledge learner: lessons, procedures and facts that the user states. Turns are stored (intake/), the rules or a
// model propose candidates (extract/, model/), and a review makes them active (review/). Active items are recalled
// (recall/) and, if they have bindings, enforced (written-rules.ts). fold.ts derives every item from the events.

import type { Instructions } from '../../events/instructions/instructions.js'
import { type MemoryContext, withPinnedScopes } from '../../ledger/context.js'
import { type KeptOut, keptOutNote } from '../../ledger/trust/gate.js'
import { type Forgotten, forget } from './forget/forget.js'
import { ingest } from './intake/ingest.js'
import type { InstructionsRead } from './intake/instructions.js'
import { type Extraction, extractionMethods } from './intake/pending.js'
import type { ProposeInput, RememberInput } from './intake/remember.js'
import type { KnownItem } from './items.js'
import type { ConversationTurn } from './language/sentences.js'
import { type KnowledgeQuery, listKnowledge } from './queries.js'
import { embedAll } from './recall/embeddings.js'
import { type Background, type BackgroundOptions, loadBackground } from './review/background.js'
import { type ReviewAction, type ReviewOptions, review } from './review/review.js'
import { type Runs, runMethods } from './runs.js'

export interface KnowledgeMethods {
  /** Stores turns, and returns the new candidates in them. A turn that was stored before is skipped. */
  ingest(turns: readonly ConversationTurn[]): Promise<{ candidates: KnownItem[] } & KeptOut>
  /** The same for an instruction file, such as AGENTS.md. Reading one again ends the items that have gone from it. */
  ingestInstructions(instructions: Instructions): Promise<InstructionsRead>
  /** Keeps words verbatim: active at once for the owner, and as a candidate for any other source. */
  remember(input: RememberInput): Promise<KnownItem>
  /** As `remember`, but never active without a review. */
  propose(input: ProposeInput): Promise<KnownItem>
  /**
   * The owner's decision on an item. Promoting supersedes the older items that it contradicts.
   * @throws ConflictError if the item is no longer at `options.version`.
   */
  review(id: string, action: ReviewAction, options?: ReviewOptions): Promise<KnownItem>
  /** Lists items, by falling confidence. Those that can be promoted, or were edited, come with their conflicts. */
  knowledge(query?: KnowledgeQuery): Promise<KnownItem[]>
  /** The conversation around an item's quotes. */
  background(id: string, options?: BackgroundOptions): Promise<Background>
  /** Permanently erases an item, and the words that it came from, from the whole store. */
  forget(id: string): Promise<Forgotten>
  /** Downloads the embedding model if necessary, and embeds every active item. Recall is hybrid from then on. */
  embed(): Promise<{ model: string; embedded: number }>
  readonly runs: Runs
  readonly extraction: Extraction
}

export function knowledgeMethods(context: MemoryContext): KnowledgeMethods {
  return {
    ingest: async (turns) => ({
      ...(await ingest(context, turns)),
      ...(await keptOutNote(context.store, context.source)),
    }),
    ingestInstructions: async (given) => (await import('./intake/instructions.js')).ingestInstructions(context, given),
    // Imported on demand, since the extraction rules come with it.
    remember: async (input) => (await import('./intake/remember.js')).remember(context, input),
    propose: async (input) => (await import('./intake/remember.js')).proposeStatement(context, input),
    review: (id, action, options) => review(context, id, action, options),
    knowledge: (query = {}) => listKnowledge(context, query),
    background: (id, options) => loadBackground(context, id, options),
    forget: (id) => forget(withPinnedScopes(context), String(id)),
    embed: () => embedAll(context),
    runs: runMethods(context),
    extraction: extractionMethods(context),
  }
}
