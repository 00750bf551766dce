import type { Command } from 'commander'
import { collect, globalsOf, positiveInteger, print, withMemory } from '../context.js'
import { EXIT } from '../exit.js'

interface AuditFlags {
  memory?: string[]
  check?: boolean
  limit: number
}

const SHOWN_ROWS = 20

export function registerAudit(program: Command): void {
  program
    .command('audit')
    .description('find the reasons that you gave and a memory did not keep')
    .argument('<paths...>', 'logs, folders, or - for standard input')
    .option('--memory <file>', 'a text or JSON memory file to check in place of the store; repeatable', collect)
    .option('--check', 'exit with 1 if a reason was dropped')
    .option('--limit <n>', 'how many findings of each kind to list', positiveInteger, SHOWN_ROWS)
    .action(runAudit)
}

async function runAudit(paths: string[], { memory: files, check, limit }: AuditFlags, command: Command): Promise<void> {
  const { audit } = await import('../../evaluation/audit/audit.js')
  const { renderAudit } = await import('../views/audit.js')
  const { scope } = globalsOf(command)
  const audited = files
    ? await audit(paths, { against: files, scope })
    : await withMemory(command, (memory) => audit(paths, { against: memory, scope }))
  await print(command, audited, () => renderAudit(audited, limit))
  if (check && audited.dropped > 0) process.exitCode = EXIT.failed
}
