// One scope's written rules as the page shows them: from the store, from the checkout if the caller may see this machine,
// and with what each would have held.

import { type DraftRule, loadBacktestRules } from '../../evaluation/backtest/rules.js'
import { type StoredBacktest, type StoredBacktests, withinLimits } from '../../evaluation/backtest/stored.js'
import { readRulesFile } from '../../learners/enforcement/file/check.js'
import { formatProblem } from '../../learners/enforcement/file/format.js'
import { findRulesFile } from '../../learners/enforcement/file/read.js'
import type { WrittenRuleView } from '../../learners/enforcement/listing.js'
import { type Contradiction, findContradictions } from '../../memory/contradictions.js'
import type { LocalMemory } from '../../memory/memory.js'

export class Project {
  private constructor(
    /** It has the one scope, and lists what is in force above it too. */
    readonly memory: LocalMemory,
    private readonly backtests: StoredBacktests,
  ) {}

  static async open(caller: LocalMemory, scope: string, backtests: StoredBacktests): Promise<Project> {
    const own = caller.with({ scope })
    const placed = caller.probes ? await own.onThisMachine() : own
    // A person's global rules apply where an agent works in a folder, and not to an application's calls.
    const personal = (placed.cwd ?? (await placed.history.lastCheckout())) !== undefined
    return new Project(placed.with({ personal }), backtests)
  }

  get scope(): string {
    return this.memory.scope
  }

  /** A folder of its checkout, if this machine has one and the caller may see it. */
  get folder(): string | undefined {
    return this.memory.probes ? this.memory.cwd : undefined
  }

  inForce(): Promise<WrittenRuleView[]> {
    return this.memory.writtenRules()
  }

  /** The first thing that is wrong with its rules file, whose broken entries hold nothing and are not listed. */
  async rulesFileProblem(): Promise<string | undefined> {
    const file = this.folder && findRulesFile(this.folder)
    const [problem] = file ? (await readRulesFile(file)).problems : []
    return file && problem && formatProblem(file, problem)
  }

  /** Of the rules in force and the candidates, together, since one rule may lift another's ban. */
  async backtest(drafts?: readonly DraftRule[]): Promise<StoredBacktest[]> {
    return this.backtests.run(this.memory, await loadBacktestRules(this.memory, this.folder, drafts))
  }

  /** Only the checkout shows whether what failed is still missing. */
  async contradictions(): Promise<Contradiction[]> {
    return this.folder ? findContradictions(this.memory, { cwd: this.folder }) : []
  }
}

/** The scope that a request names, or else the latest in use, and how many more there are. */
export async function openProjects(
  caller: LocalMemory,
  backtests: StoredBacktests,
): Promise<{ projects: Project[]; scopesLeftOut: number }> {
  const listed = caller.namedScope === undefined ? await caller.scopes.list() : []
  // A fresh clone has a rules file before its scope has any event.
  const own = caller.namedScope !== undefined || caller.probes ? [caller.scope] : []
  const scopes = [...new Set([...own, ...listed.map(({ name }) => name)])]
  const events = new Map(listed.map(({ name, events }) => [name, events]))
  const projects: Project[] = []
  for (const scope of withinLimits(scopes, (name) => events.get(name) ?? 0))
    projects.push(await Project.open(caller, scope, backtests))
  return { projects, scopesLeftOut: scopes.length - projects.length }
}
