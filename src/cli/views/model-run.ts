import type { ModelRun } from '../../learners/knowledge/model/read-pending.js'
import { count, dim, plain } from '../output/style.js'

export function renderModelRun({ extractor, read, calls, candidates, dropped, failed, stopped }: ModelRun): string {
  const lost = dropped.unquoted + dropped.malformed
  const found = candidates > 0 ? `${count(candidates, 'more candidate')}: \`hardwon review\`` : 'nothing new'
  return [
    read > 0 && `${plain(extractor)} read ${count(read, 'turn')} in ${count(calls, 'call')}, and found ${found}.`,
    read + failed === 0 && !stopped && `${plain(extractor)} has no turn left to read.`,
    lost > 0 && dim(`Dropped ${count(lost, 'item')}: ${dropped.unquoted} misquoted, ${dropped.malformed} malformed.`),
    failed > 0 && `The model failed on ${count(failed, 'turn')}, which the next run will try again.`,
    stopped?.kind === 'cap' && `${stopped.message} Run it again to go on, or raise --max-calls.`,
    stopped && stopped.kind !== 'cap' && 'It stopped there; any later turns are still pending too.',
  ]
    .filter(Boolean)
    .join('\n')
}
