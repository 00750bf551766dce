import type { ChangeView } from '../../integrations/hosts/setup/install.js'
import type { LogFolder } from '../../integrations/transcripts/find.js'
import type { Learned } from '../../integrations/transcripts/learn.js'
import type { Report } from '../../learners/failures/report.js'
import { sections } from '../output/layout.js'
import { bold, count, dim, green, plain, size, yellow } from '../output/style.js'
import { renderLearned } from './learned.js'
import { renderReport } from './report.js'

/** What `init` will do, or has done. */
export interface Initialised {
  applied: boolean
  changes: ChangeView[]
  launchers: string[]
  /** The private file for a token or a password, if it is to be written. */
  credentials?: string
  /** The logs that can be learned from. */
  history: LogFolder[]
  notes: string[]
  learned?: Learned
  report?: Report
}

export interface Uninstalled {
  applied: boolean
  changes: ChangeView[]
  shared: string[]
  remaining: string[]
}

export function renderPlan({ changes, launchers, credentials, history }: Initialised): string {
  return sections(
    ...changes.map(({ title, action, file, events, commands }) =>
      action === 'none'
        ? `${bold(title)}: already set up in ${plain(file)}`
        : [
            `${bold(title)}: ${action} ${plain(file)}`,
            green(`  + ${events.join(', ')}`),
            ...commands.map((command) => dim(`    ${plain(command)}`)),
          ].join('\n'),
    ),
    launchers.length > 0 && `${bold('Launchers')}: write ${launchers.map(plain).join(' and ')}`,
    credentials && `${bold('Credentials')}: write ${plain(credentials)}, which only you can read`,
    history
      .map(
        ({ folder, files, bytes }) => `${bold('History')}: ${count(files, 'log')}, ${size(bytes)}, in ${plain(folder)}`,
      )
      .join('\n'),
  )
}

export function renderInitialised({ changes, history, notes, learned, report }: Initialised): string {
  const hosts = new Intl.ListFormat('en').format(changes.map(({ title }) => title))
  return sections(
    learned && renderLearned(learned),
    report && report.calls > 0 && renderReport(report),
    `Hardwon is set up for ${hosts}, from the next session on. \`hardwon doctor\` checks it.`,
    !learned && history.length > 0 && '`hardwon learn` reads your history whenever you like.',
    notes.map(yellow).join('\n'),
  )
}

export function renderUninstalled({ applied, changes, shared, remaining }: Uninstalled): string {
  const verbs = applied
    ? { delete: 'deleted', update: 'restored' }
    : { delete: 'would delete', update: 'would restore' }
  const lines = changes.map(
    ({ title, action, file }) => `${bold(title)}: ${action === 'delete' ? verbs.delete : verbs.update} ${plain(file)}`,
  )
  return sections(
    lines.join('\n') || 'There are no hooks of yours to remove here.',
    shared.map((file) => `${plain(file)} was set up by someone else; --project removes its hooks too.`).join('\n'),
    remaining.map((file) => `Still set up in ${plain(file)}`).join('\n'),
    applied ? changes.length > 0 && dim('The store is kept.') : 'Nothing was changed.',
  )
}
