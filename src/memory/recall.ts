// What is looked up for a query or a prompt: the user's own items, the remedies for an error, and the rules about an
// agent's tools and tables.

import { InputError } from '../events/errors.js'
import { ownBlock, stripOwnMessages, whyHint } from '../events/own-words.js'
import { findRemedies, type Remedy } from '../learners/failures/remedies/search.js'
import { type AgentSetting, briefingLine, loadRulesAbout } from '../learners/failures/review/briefing.js'
import { type RuleView, viewerOf } from '../learners/failures/review/views.js'
import type { KnownItem } from '../learners/knowledge/items.js'
import { loadPromptItems } from '../learners/knowledge/recall/prompt-context.js'
import { DEFAULT_LIMIT, type RecallOptions, recall } from '../learners/knowledge/recall/recall.js'
import type { MemoryContext } from '../ledger/context.js'
import { scopesInForce } from '../ledger/nested-scopes.js'

/** What to add to a prompt, and the ids of the items and rules in it. */
export interface PromptContext {
  text: string
  ids: string[]
}

export interface RecallMethods {
  /** Active items, best first. The remedies for an error in the query come before them. */
  recall(query: string, options?: RecallOptions): Promise<(KnownItem | Remedy)[]>
  /**
   * The few items that are relevant to a prompt, the remedy for an error in it, and the active rules about the tools and
   * tables that are named, if there are any. It never loads a model.
   */
  context(prompt: string, setting?: AgentSetting): Promise<PromptContext | undefined>
}

const MAX_REMEDIES = 2
/** Only the request is searched for the names of tools and tables, and not what is pasted after it. */
const REQUEST_CHARS = 2000

export function recallMethods(context: MemoryContext): RecallMethods {
  return {
    async recall(query, options = {}) {
      const items = await recall(context, query, options)
      const remedies = await loadRemedies(context, query, { byWords: true })
      return [...remedies, ...items].slice(0, options.limit ?? DEFAULT_LIMIT)
    },
    async context(given, setting = {}) {
      if (typeof given !== 'string') throw new InputError('The prompt must be a string.')
      const prompt = stripOwnMessages(given)
      const remedies = (await loadRemedies(context, prompt)).slice(0, MAX_REMEDIES)
      const rules = await loadBriefing(context, acceptSetting(setting), prompt.slice(0, REQUEST_CHARS))
      const cures = remedies.map(({ id, text }) => `${text} ${whyHint(id)}`)
      const { blocks, ids } = await loadPromptItems(context, prompt, cures)
      const briefing =
        rules.length > 0 ? [['These calls have failed before:', ...rules.map(briefingLine)].join('\n')] : []
      const all = [...blocks, ...cures, ...briefing]
      return all.length > 0
        ? { text: ownBlock(all.join('\n\n')), ids: [...ids, ...[...remedies, ...rules].map(({ id }) => id)] }
        : undefined
    },
  }
}

/** A remedy quotes commands, so it is not shown outside its scope. */
function loadRemedies(context: MemoryContext, text: string, options?: { byWords: boolean }): Promise<Remedy[]> {
  return context.store.readScope(context.locate().scope, (data) => findRemedies(data, text, options))
}

async function loadBriefing(context: MemoryContext, setting: AgentSetting, request: string): Promise<RuleView[]> {
  if (!setting.tools && !setting.tables) return []
  const viewer = { ...viewerOf(context), sees: () => false }
  return context.store.read(async (tx) => {
    const [own = '', ...above] = await scopesInForce(context, tx)
    return loadRulesAbout([await tx.scope(own), ...(await tx.existing(above))], setting, request, viewer)
  })
}

function acceptSetting({ tools, tables }: AgentSetting): AgentSetting {
  for (const [field, names] of Object.entries({ tools, tables })) {
    if (names !== undefined && !(Array.isArray(names) && names.every((name) => typeof name === 'string')))
      throw new InputError(`The ${field} must be a list of names.`)
  }
  return { tools, tables }
}
