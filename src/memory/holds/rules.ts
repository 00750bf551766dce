// A hold names its rules by id. This finds their words as they are now, so that what has been forgotten is not shown.

import { mayUseScope } from '../../events/scope-access.js'
import { BUILT_IN_RULES } from '../../learners/enforcement/built-in.js'
import type { FileRules } from '../../learners/enforcement/file/index.js'
import { callerViewAt } from '../../learners/enforcement/questions.js'
import { loadRuleView, type Viewer } from '../../learners/failures/review/views.js'
import { storedRules } from '../../learners/failures/rules/storage.js'
import { explainKnowledge, type KnowledgeExplanation } from '../../learners/knowledge/queries.js'
import { toWrittenRules } from '../../learners/knowledge/written-rules.js'
import { loadCheckoutsHere } from '../../ledger/checkouts.js'
import type { MemoryContext } from '../../ledger/context.js'
import { scopesAboveAny } from '../../ledger/nested-scopes.js'
import type { ScopeStore } from '../../store/transaction.js'

/** Learned from failures; an accepted item; a correction that nobody has reviewed; an entry of a rules file; or Hardwon's own. */
export const RULE_ORIGINS = ['failures', 'item', 'correction', 'file', 'built-in'] as const

/** A rule of either kind. */
export interface NamedRule {
  id: string
  /** Absent, as `text` is, if the rule has been forgotten, or is in a rules file that cannot be read from here. */
  origin?: (typeof RULE_ORIGINS)[number]
  /** A written rule's words, or what a learned rule claims. */
  text?: string
}

interface FoundRule {
  rule: NamedRule
  /** It may hold a call in a new session. */
  isInForce: boolean
  /** When a person last edited it. */
  changedAt?: string
}

/** Finds the rules of one scope's holds, each once. */
export class RuleFinder {
  private readonly found = new Map<string, FoundRule>()
  private homes: ScopeStore[] | undefined
  private others: ScopeStore[] | undefined
  private file: FileRules | undefined

  constructor(
    private readonly context: MemoryContext,
    readonly data: ScopeStore,
    private readonly viewer: Viewer,
  ) {}

  async find(id: string): Promise<FoundRule> {
    const found = this.found.get(id) ?? (await this.load(id))
    this.found.set(id, found)
    return found
  }

  private async load(id: string): Promise<FoundRule> {
    const { context, data } = this
    const builtIn = BUILT_IN_RULES.find((rule) => rule.id === id)
    if (builtIn) return { rule: { id, origin: 'built-in', text: builtIn.words }, isInForce: false }
    this.file ??= await this.loadFile()
    const filed = inFile(id, this.file)
    if (filed) return { rule: filed, isInForce: true }

    this.homes ??= [data, ...(await data.tx.existing(scopesAboveAny(context, [data.scope])))]
    for (const home of this.homes) {
      const viewer = mayUseScope(context, home.scope) ? this.viewer : { ...this.viewer, sees: () => false }
      const learned = await findLearned(home, id, viewer)
      if (learned) return learned
      const item = await explainKnowledge(home, id, viewer)
      if (item) return fromItem(item, context.probes)
    }
    // A lesson about the machine may be another repository's.
    this.others ??= await data.tx.existing((await data.tx.scopes()).filter((scope) => mayUseScope(context, scope)))
    for (const home of this.others) {
      const learned = await findLearned(home, id, this.viewer)
      if (learned) return learned
    }
    // A server cannot see its clients' rules files, so it leaves to them whether they still have the rule.
    return { rule: { id }, isInForce: !context.probes }
  }

  /** The rules file here, or for another project that of the checkout which was last seen on this machine. */
  private async loadFile(): Promise<FileRules> {
    const { context, data } = this
    const here = callerViewAt(context, {})
    if (!context.probes || data.scope === (await data.tx.resolve(context.locate().scope))) return here.fileRules()
    const cwd = (await loadCheckoutsHere(data, context.store.home)).at(-1)
    return cwd ? callerViewAt(context, { cwd }).fileRules() : { rules: [], ids: [] }
  }
}

async function findLearned(home: ScopeStore, id: string, viewer: Viewer): Promise<FoundRule | undefined> {
  const rule = await storedRules(home).get(id)
  if (!rule) return undefined
  const { claim, status, muted } = await loadRuleView(home, rule, viewer)
  return { rule: { id, origin: 'failures', text: claim }, isInForce: status !== 'retired' && !muted }
}

export function inFile(id: string, { rules }: FileRules): NamedRule | undefined {
  const rule = rules.find((each) => each.id === id)
  return rule && { id, origin: 'file', text: rule.words }
}

function fromItem(item: KnowledgeExplanation, seesFile: boolean): FoundRule {
  const { id, status, inRulesFile, history } = item
  // The steps of a procedure are rules with one id.
  const text = (item.kind === 'procedure' ? item.name : toWrittenRules(item)[0]?.words) ?? item.text
  return {
    rule: { id, origin: inRulesFile ? 'file' : status === 'candidate' ? 'correction' : 'item', text },
    isInForce: status === 'active' && !(inRulesFile && seesFile),
    changedAt: history.findLast(({ action, undoneAt }) => action === 'edit' && !undoneAt)?.at,
  }
}
