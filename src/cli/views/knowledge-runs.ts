import type { Run, RunStep, StepResult } from '../../learners/knowledge/runs.js'
import { sections } from '../output/layout.js'
import { bold, dim, plain, yellow } from '../output/style.js'

export function renderRun({ id, name = 'procedure', steps, next }: Run): string {
  const lines = steps.map((step) => `[${step.done ? 'x' : ' '}] ${stepOf(step)}`)
  const hint = next ? `When step ${next} is done: hardwon procedure step ${id} ${next}` : 'Every step is done.'
  return [`${bold(plain(name))}  ${dim(id)}`, ...lines, hint].join('\n')
}

export function renderStep(result: StepResult): string {
  if (result.accepted) return renderRun(result)
  return sections(
    ['That would skip:', ...result.skipped.map((step) => `    ${stepOf(step)}`)].join('\n'),
    'Nothing was recorded. Go back, or pass --force to skip all the same.',
  )
}

function stepOf({ number, text, critical, warnings }: RunStep): string {
  const said = warnings.map((warning) => `       ${yellow(`"${plain(warning.text)}"`)}`)
  return [`${number}. ${plain(text)}${critical ? ' (critical)' : ''}`, ...said].join('\n')
}
