import type { Diagnosis } from '../../integrations/hosts/doctor/index.js'
import { sections } from '../output/layout.js'
import { bold, count, dim, green, plain, red, time, yellow } from '../output/style.js'

const MARKS = { ok: green('ok     '), warning: yellow('warning'), problem: red('problem') }

export function renderDiagnosis({ checks, errors }: Diagnosis): string {
  const width = Math.max(...checks.map(({ subject }) => subject.length))
  const checkLines = checks.flatMap((check) => [
    `${MARKS[check.status]}  ${check.subject.padEnd(width)}  ${plain(check.detail)}`,
    ...(check.status === 'ok' ? [] : [`${' '.repeat('problem'.length + width + 4)}${dim(plain(check.cure))}`]),
  ])
  const errorLines = errors.flatMap(({ at, host, message, count: times, cure }) => [
    `${plain(`${time(at)} ${host}`)}${times > 1 ? `, ${count(times, 'time')}` : ''}: ${plain(message)}`,
    `  ${dim(cure)}`,
  ])
  return sections(
    checkLines.join('\n'),
    errors.length > 0 ? [bold('Recent hook errors'), ...errorLines].join('\n') : 'No recent hook errors.',
  )
}
