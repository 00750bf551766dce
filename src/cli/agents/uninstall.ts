import { type Command, Option } from 'commander'
import { LEVELS } from '../../integrations/hosts/host-settings.js'
import { HOSTS } from '../../integrations/hosts/index.js'
import type { FileChangeView } from '../../integrations/hosts/setup/install.js'
import type { SkillChange } from '../../integrations/hosts/setup/skills.js'
import { print } from '../context.js'
import { commaSeparated, DRY_RUN } from '../options.js'
import { sections } from '../output/layout.js'
import { bold, dim, plain } from '../output/style.js'

interface UninstallFlags {
  host?: string[]
  user?: boolean
  project?: boolean
  dryRun?: boolean
}

interface Uninstalled {
  applied: boolean
  changes: FileChangeView[]
  shared: string[]
  remaining: string[]
  skills: SkillChange[]
}

export function registerUninstall(program: Command): void {
  program
    .command('uninstall')
    .description('remove the hooks and the skill, and keep the store')
    .option('--host <names>', 'only these hosts, separated by commas', commaSeparated)
    .addOption(new Option('--user', 'only from your own settings').conflicts('project'))
    .option('--project', "only from this project's settings, whoever put them there")
    .option(...DRY_RUN)
    .addOption(new Option('-y, --yes').hideHelp())
    .action(runUninstall)
}

/** Covers the user's settings and this project's, unless one level is named. */
async function runUninstall(flags: UninstallFlags, command: Command): Promise<void> {
  const { planUninstall, uninstall, describeFileChange } = await import('../../integrations/hosts/setup/install.js')
  const { currentPlaces, hostsNamed, findSettingsFiles } = await import('../../integrations/hosts/setup/targets.js')
  const places = currentPlaces()
  const named = LEVELS.filter((level) => flags[level])
  const targets = findSettingsFiles(
    flags.host ? hostsNamed(flags.host) : HOSTS,
    named.length > 0 ? named : LEVELS,
    places,
  )
  const plan = planUninstall(targets, places, flags.project === true)
  const changes = plan.changes.filter(({ before, after }) => before !== after).map(describeFileChange)
  if (!flags.dryRun) uninstall(plan, places)
  await print(command, { ...plan, changes, applied: !flags.dryRun }, renderUninstalled)
}

function renderUninstalled({ applied, changes, shared, remaining, skills }: Uninstalled): string {
  const verbs = applied
    ? { delete: 'deleted', update: 'restored' }
    : { delete: 'would delete', update: 'would restore' }
  const lines = changes.map(
    ({ title, action, file }) => `${bold(title)}: ${action === 'delete' ? verbs.delete : verbs.update} ${plain(file)}`,
  )
  return sections(
    lines.join('\n') || 'There are no hooks of yours to remove here.',
    skills
      .filter(({ action }) => action !== 'none')
      .map(({ file, reason }) =>
        reason
          ? `${bold('Skill')}: ${plain(file)} stays: ${plain(reason)}`
          : `${bold('Skill')}: ${verbs.delete} ${plain(file)}`,
      )
      .join('\n'),
    shared.map((file) => `${plain(file)} was set up by someone else; --project removes its hooks too.`).join('\n'),
    remaining.map((file) => `Still set up in ${plain(file)}`).join('\n'),
    applied ? changes.length > 0 && dim('The store is kept.') : 'Nothing was changed.',
  )
}
