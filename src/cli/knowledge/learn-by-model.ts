// What `learn --mode llm` does after the rules have read the logs.

import type { GroupWording } from '../../integrations/skill/word-groups.js'
import type { ModelRun } from '../../learners/knowledge/model/read-pending.js'
import type { Memory } from '../../memory/memory.js'
import { EXIT, warn } from '../context.js'
import { type ModeFlags, usesModel } from '../options.js'
import { joinLines } from '../output/layout.js'
import { withStatusLine } from '../output/progress.js'
import { count, dim, plain } from '../output/style.js'

/** The totals for the turns, and those for the groups of tellings. */
interface ModelReading extends ModelRun {
  groups: GroupWording
}

/** Has a model read what was said in some scopes. */
export type ModelReader = (memory: Memory, scopes: string[]) => Promise<ModelReading>

/** Nothing unless the flags ask for a model. Throws an `InputError` if one of its settings cannot be used. */
export async function chosenReader(flags: ModeFlags): Promise<ModelReader | undefined> {
  if (!usesModel(flags)) return undefined
  const { CallBudget } = await import('../../learners/knowledge/model/client.js')
  const { extractorWithin } = await import('../../learners/knowledge/model/extractor.js')
  const { readPending } = await import('../../learners/knowledge/model/read-pending.js')
  const { GroupWriter } = await import('../../integrations/skill/word-groups.js')
  const budget = new CallBudget(flags.maxCalls)
  const [writer, extractor] = [new GroupWriter(budget), extractorWithin(budget, { onError: () => {} })]
  return async (memory, scopes) => {
    const memories = scopes.map((scope) => memory.with({ scope }))
    const run = await withStatusLine(async (show) => {
      const onProgress = (): void => show(`${budget.used} of at most ${budget.max} model calls`)
      onProgress()
      // The groups come first. They take a few calls, and months of turns would use up the cap of many runs.
      const groups = await writer.word(memories)
      return { ...(await readPending(memories, extractor, { onProgress })), groups }
    })
    for (const message of new Set([...run.groups.errors, ...run.errors].map((error) => error.message))) warn(message)
    if (run.failed + run.groups.failed > 0) process.exitCode = EXIT.failed
    return run
  }
}

export function renderModelRun(run: ModelReading): string {
  const { extractor, read, calls, candidates, dropped, failed, groups, stopped = groups.stopped } = run
  const lost = dropped.unquoted + dropped.malformed
  const found = candidates > 0 ? `${count(candidates, 'more candidate')}: \`hardwon review\`` : 'nothing new'
  return joinLines(
    renderGroupWording(groups),
    read > 0 && `${plain(extractor)} read ${count(read, 'turn')} in ${count(calls, 'call')}, and found ${found}.`,
    read + failed === 0 && !stopped && `${plain(extractor)} has no turn left to read.`,
    lost > 0 && dim(`Dropped ${count(lost, 'item')}: ${dropped.unquoted} misquoted, ${dropped.malformed} malformed.`),
    failed > 0 && `The model failed on ${count(failed, 'turn')}, which the next run will try again.`,
    stopped?.kind === 'cap' && `${stopped.message} Run it again to go on, or raise --max-calls.`,
    stopped && stopped.kind !== 'cap' && 'It stopped there; any later turns are still pending too.',
  )
}

function renderGroupWording({ wordings, calls, skipped, failed }: GroupWording): string {
  return joinLines(
    wordings.length > 0 &&
      `The model worded ${count(wordings.length, 'thing')} that you keep saying, in ${count(calls, 'call')}: \`hardwon review\`.`,
    ...wordings.map(({ item }) => `  ${plain(item.text)} ${dim(`(${count(item.evidence.length, 'telling')})`)}`),
    skipped > 0 && dim(`The model saw no lesson in ${count(skipped, 'group')} of tellings.`),
    failed > 0 && `The model failed on ${count(failed, 'group')} of tellings, which the next run will try again.`,
  )
}
