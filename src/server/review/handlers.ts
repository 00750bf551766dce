import { StoredBacktests } from '../../evaluation/backtest/stored.js'
import { NotFoundError } from '../../events/errors.js'
import { editEntry } from '../../integrations/rules-file.js'
import type { LocalMemory } from '../../memory/memory.js'
import type { OperationName, OperationTypes } from '../../memory/operations/index.js'
import { loadFindings } from './findings.js'
import { listInstructions } from './instructions.js'
import { openProjects, Project } from './project.js'
import { loadQueue } from './queue.js'
import { tryRule } from './rule-trial.js'
import { tryCall } from './try-call.js'

type PageHandlers = {
  [Name in Extract<OperationName, `page.${string}`>]: (
    request: { memory: LocalMemory },
    input: OperationTypes[Name]['parsed'],
  ) => Promise<OperationTypes[Name]['result']>
}

/** One for each operation of the review page. */
export function pageHandlers(): PageHandlers {
  const backtests = new StoredBacktests()
  return {
    async 'page.findings'({ memory }, { limit }) {
      const { projects, scopesLeftOut } = await openProjects(memory, backtests)
      return { ...(await loadFindings(projects, limit)), scopesLeftOut }
    },
    'page.queue': async ({ memory }, query) =>
      loadQueue(memory, (await openProjects(memory, backtests)).projects, query),
    async 'page.rules'({ memory }, query) {
      const { projects, scopesLeftOut } = await openProjects(memory, backtests)
      const problems = await Promise.all(projects.map((project) => project.rulesFileProblem()))
      const fileProblems = [...new Set(problems.flatMap((problem) => problem ?? []))]
      return { ...(await listInstructions(projects, query)), fileProblems, scopesLeftOut }
    },
    'page.rule': async ({ memory }, query) => tryRule(await Project.open(memory, memory.scope, backtests), query),
    async 'page.editFile'({ memory }, { id, ...edit }) {
      const { folder } = await Project.open(memory, memory.scope, backtests)
      if (!folder)
        throw new NotFoundError('No rules file can be reached from here. `hardwon ui` reaches those on its machine.')
      return { file: await editEntry(folder, id, edit) }
    },
    'page.tryCall': ({ memory }, call) => tryCall(memory, call),
  }
}
