import type { Command } from 'commander'
import type { DoctorReport } from '../../integrations/hosts/doctor/index.js'
import { globalsOf, print } from '../context.js'
import { sections } from '../output/layout.js'
import { bold, count, dim, green, plain, red, time, yellow } from '../output/style.js'

const MARKS = { ok: green('ok     '), warning: yellow('warning'), problem: red('problem') }

export function registerDoctor(program: Command): void {
  program
    .command('doctor')
    .description('check the store and the hooks, and that each host will run them')
    .option('--clear', 'forget the hook errors and the counts of dropped outcomes once they are shown')
    .action(runDoctor)
}

async function runDoctor({ clear }: { clear?: boolean }, command: Command): Promise<void> {
  const { diagnose } = await import('../../integrations/hosts/doctor/index.js')
  const { currentPlaces } = await import('../../integrations/hosts/setup/targets.js')
  const diagnosis = await diagnose(currentPlaces(), { ...globalsOf(command), clear })
  await print(command, diagnosis, renderDoctorReport, diagnosis.ok)
}

function renderDoctorReport({ checks, errors }: DoctorReport): string {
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
