import type { Command } from 'commander'
import { HOSTS } from '../integrations/hosts/index.js'
import { planUninstall, uninstall, viewOf } from '../integrations/hosts/setup/install.js'
import { currentPlaces, hostsNamed, LEVELS, targetsOf } from '../integrations/hosts/setup/targets.js'
import { print } from './context.js'
import { renderUninstalled } from './views/hosts.js'

export interface UninstallFlags {
  host?: string[]
  user?: boolean
  project?: boolean
  dryRun?: boolean
}

/** `hardwon uninstall`: the user's settings and this project's, unless one level is named. */
export async function runUninstall(flags: UninstallFlags, command: Command): Promise<void> {
  const places = currentPlaces()
  const named = LEVELS.filter((level) => flags[level])
  const targets = targetsOf(flags.host ? hostsNamed(flags.host) : HOSTS, named.length > 0 ? named : LEVELS, places)
  const plan = planUninstall(targets, places, flags.project === true)
  const changes = plan.changes.filter(({ before, after }) => before !== after).map(viewOf)
  if (!flags.dryRun) uninstall(plan, places)
  await print(command, { ...plan, changes, applied: !flags.dryRun }, renderUninstalled)
}
