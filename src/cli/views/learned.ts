import type { Learned } from '../../integrations/transcripts/learn.js'
import { count, dim, plain } from '../output/style.js'
import { REASONS } from './reflexes.js'

const SHOWN_PROBLEMS = 5

export function renderLearned(learned: Learned): string {
  const { calls, newCalls, files, skipped, problems, ignoredFiles, candidates, keptOut } = learned
  const shown = problems.slice(0, SHOWN_PROBLEMS)
  return [
    `Read ${count(calls, 'call')} from ${count(files, 'log')}, ${newCalls === calls ? 'all' : newCalls.toLocaleString('en')} of them new.`,
    keptOut && `They were stored, but teach nothing: ${REASONS[keptOut]}.`,
    candidates > 0 && `${count(candidates, 'thing')} that you said can be kept: \`hardwon review\`.`,
    ignoredFiles.length > 0 && dim(`Passed over ${count(ignoredFiles.length, 'file')} of no known format.`),
    skipped > 0 && `Skipped ${count(skipped, 'line')}:`,
    ...shown.map(({ file, line, reason }) => `  ${plain(`${file}${line === undefined ? '' : `:${line}`}: ${reason}`)}`),
    skipped > shown.length && `  and ${count(skipped - shown.length, 'more', 'more')}`,
  ]
    .filter(Boolean)
    .join('\n')
}
