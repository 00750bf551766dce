import { spawnSync } from 'node:child_process'
import { messageOf } from '../../../events/errors.js'
import { isServer } from '../../../memory/remote/address.js'
import type { Host, InstalledHooks, Places } from '../host.js'
import { LEVELS } from '../host-settings.js'
import { HOSTS } from '../index.js'
import { SELF_TEST } from '../protocol.js'
import { hookCommands } from '../setup/commands.js'
import { settingsEditor } from '../setup/editors.js'
import { namingFile, readExact, readSettings, withoutBom } from '../setup/files.js'
import { currentPrograms, launchers } from '../setup/launchers.js'
import { findHostsInUse, findSettingsFiles, type SettingsFile } from '../setup/targets.js'
import { type Check, okCheck, problemCheck, warningCheck } from './check.js'

export interface NamedStore {
  store: string
  scope?: string
}

const SELF_TEST_TIMEOUT_MS = 20_000

/** Whether each host has the hooks and would run them, and the stores that their commands name. */
export async function checkHooks(places: Places): Promise<{ checks: Check[]; stores: NamedStore[] }> {
  const inUse = findHostsInUse(places)
  const checks: Check[] = []
  const commands: string[] = []
  let installed: Host | undefined
  let anyPlugin = false
  for (const host of HOSTS) {
    const found = await Promise.all(
      findSettingsFiles([host], LEVELS, places).map((target) => checkFile(target, places)),
    )
    checks.push(...found.flatMap((file) => file.checks))
    commands.push(...found.flatMap((file) => file.commands))
    const levels = found.filter((file) => file.commands.length > 0).length
    if (levels > 0) installed ??= host
    if (levels > 1) checks.push(installedTwice(host))
    if (found.some((file) => file.checks.length > 0)) continue
    const hasPlugin = await host.setup.hasPlugin?.(host.setup.folder('user', places), readSettings)
    if (hasPlugin) checks.push(...(await checkPlugin(host, places)))
    else if (inUse.includes(host)) checks.push(notInstalled(host))
    anyPlugin ||= hasPlugin === true
  }
  const stores = commands.flatMap(storeIn)
  // The self-test contacts no server. A server's URL only tells it that no hook needs SQLite.
  const servers = stores.filter(({ store }) => isServer(store))
  const env = servers.length === commands.length ? { ...places.env, HARDWON_STORE: 'https://' } : places.env
  if (installed) checks.unshift(checkLauncher(installed, { ...places, env }))
  else if (!anyPlugin) checks.unshift(noHooks())
  return { checks, stores }
}

function storeIn(command: string): NamedStore[] {
  const [store, scope] = [/ --store "([^"]+)"/, / --scope "([^"]+)"/].map((option) => option.exec(command)?.[1])
  return store === undefined ? [] : [{ store, scope }]
}

async function checkFile(target: SettingsFile, places: Places): Promise<{ checks: Check[]; commands: string[] }> {
  const { host, level, file } = target
  const subject = host.title
  try {
    const { commands, missing, isOutdated } = namingFile(file, () =>
      settingsEditor(host).inspect(withoutBom(readExact(file) ?? '')),
    )
    if (commands.length === 0) return { checks: [], commands }
    const checks = await checkWouldRun(host, { file, level, places })
    const upgrade = `Run \`hardwon init --${level} --host ${host.name}\`.`
    if (missing.length > 0)
      checks.unshift(problemCheck(subject, `${file} has no hook for ${missing.join(', ')}.`, upgrade))
    if (isOutdated && missing.length === 0)
      checks.push(warningCheck(subject, `${file} was set up by another version of Hardwon.`, upgrade))
    return { checks: checks.length > 0 ? checks : [okCheck(subject, `Set up in ${file}.`)], commands }
  } catch (error) {
    const remedy = 'Repair the file, then run `hardwon init`.'
    return { checks: [problemCheck(subject, messageOf(error), remedy)], commands: [] }
  }
}

async function checkPlugin(host: Host, places: Places): Promise<Check[]> {
  const problems = await checkWouldRun(host, { level: 'user', places })
  return problems.length > 0 ? problems : [okCheck(host.title, 'It has the plugin.')]
}

/** What keeps a host from running the hooks that it has. */
async function checkWouldRun(
  { title, setup }: Host,
  hooks: Pick<InstalledHooks, 'file' | 'level' | 'places'>,
): Promise<Check[]> {
  const folders = { user: setup.folder('user', hooks.places), project: setup.folder('project', hooks.places) }
  const problems = (await setup.findProblems?.({ ...hooks, folders, readSettings })) ?? []
  return problems.map(({ detail, remedy }) => problemCheck(title, detail, remedy))
}

/** Starts a hook as a host would. It runs Hardwon's own command, never text from a settings file. */
function checkLauncher(host: Host, { home, env }: Places): Check {
  const subject = 'launcher'
  const remedy = 'Run `hardwon init`.'
  const { stdout } = spawnSync(hookCommands({ host: host.name })[0], {
    shell: true,
    env,
    input: JSON.stringify({ hook_event_name: SELF_TEST.event }),
    encoding: 'utf8',
    timeout: SELF_TEST_TIMEOUT_MS,
  })
  if (stdout?.trim() !== JSON.stringify(SELF_TEST.answer))
    return problemCheck(subject, 'Hooks cannot start Hardwon, so calls run unchecked.', remedy)
  if (launchers(home, currentPrograms()).some(({ file, text }) => readExact(file) !== text))
    return warningCheck(subject, 'Hooks were set up with another copy of Node or Hardwon.', remedy)
  return okCheck(subject, 'A hook starts and answers.')
}

function noHooks(): Check {
  return problemCheck('hooks', 'No host has the hooks.', 'Run `hardwon init`.')
}

function notInstalled({ name, title }: Host): Check {
  const remedy = `Run \`hardwon init --host ${name}\`.`
  return warningCheck(title, 'It is in use, and has no hooks.', remedy)
}

function installedTwice({ name, title }: Host): Check {
  const remedy = `Run \`hardwon uninstall --user --host ${name}\`, or the same with --project.`
  return warningCheck(title, 'It has the hooks at both levels, and may run both.', remedy)
}
