import type { Command } from 'commander'
import type { Audit } from '../../evaluation/audit/audit.js'
import type { Finding, FindingStatus } from '../../evaluation/audit/findings.js'
import type { NoteSource } from '../../evaluation/audit/notes.js'
import { globalsOf, print, withMemory } from '../context.js'
import { collect, positiveInteger } from '../options.js'
import { fields, sections, truncate } from '../output/layout.js'
import { bold, count, dim, plain } from '../output/style.js'

interface AuditFlags {
  memory?: string[]
  check?: boolean
  limit: number
}

const SHOWN_ROWS = 20
/** Two lines of a terminal. `--json` has the whole text. */
const SHOWN_CHARS = 200

const HEADINGS: [FindingStatus, string][] = [
  ['dropped', 'Explained and dropped'],
  ['never-explained', 'Never explained'],
  ['rejected', 'Turned down or replaced at review'],
  ['kept', 'Kept'],
]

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
  const { scope } = globalsOf(command)
  const audited = files
    ? await audit(paths, { against: files, scope })
    : await withMemory(command, (memory) => audit(paths, { against: memory, scope }))
  await print(command, audited, () => renderAudit(audited, limit), !check || audited.dropped === 0)
}

function renderAudit(audit: Audit, limit: number): string {
  const { turns, stated, kept, dropped, rejected, neverExplained, findings, skipped, problems } = audit
  const fates = [`${kept} kept`, `${dropped} dropped`, rejected > 0 && `${rejected} turned down`].filter(Boolean)
  const first = problems[0]
  return sections(
    `You gave ${count(stated, 'reason')} in ${count(turns, 'turn')}${stated > 0 ? `: ${fates.join(', ')}` : ''}.` +
      (neverExplained > 0 ? ` No reason was found for ${count(neverExplained, 'rule')}.` : ''),
    ...HEADINGS.map(([fate, heading]) => {
      const all = findings.filter(({ status }) => status === fate)
      const more = all.length > limit && dim(`And ${all.length - limit} more; --limit shows them.`)
      return all.length > 0 && sections(bold(heading), ...all.slice(0, limit).map(renderFinding), more)
    }),
    first && `Skipped ${count(skipped, 'line')} that could not be read, first ${place(first)}: ${plain(first.reason)}`,
  )
}

function renderFinding({ rule, reason, said, recorded }: Finding): string {
  const shown = (text: string): string => truncate(plain(text), SHOWN_CHARS)
  return fields([
    ['  rule', shown(rule)],
    ['  reason', reason && `"${shown(reason)}"`],
    ['  said', said && dim(place(said))],
    ['  memory', recorded ? `"${shown(recorded.text)}" ${dim(place(recorded))}` : dim('has nothing on it')],
  ])
}

function place(where: NoteSource): string {
  if ('id' in where) return where.status === 'candidate' ? `${where.id}, awaiting review` : where.id
  return plain([where.file, where.line].filter(Boolean).join(':'))
}
