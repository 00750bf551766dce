import { spawnSync } from 'node:child_process'
import { messageOf } from '../../../events/errors.js'
import { isServer } from '../../../memory/remote/address.js'
import type { Host, Places } from '../host.js'
import { HOSTS } from '../index.js'
import { SELF_TEST } from '../protocol.js'
import { wiringOf } from '../setup/editors.js'
import { about, readExact, withoutBom } from '../setup/files.js'
import { currentPrograms, hookCommands, launchers } from '../setup/launchers.js'
import { hostsInUse, LEVELS, type Target, targetsOf } from '../setup/targets.js'
import type { Check } from './check.js'

export interface NamedStore {
  store: string
  scope?: string
}

const SELF_TEST_TIMEOUT_MS = 20_000

/** Whether each host has the hooks and would run them, and the stores that their commands name. */
export async function checkHooks(places: Places): Promise<{ checks: Check[]; stores: NamedStore[] }> {
  const inUse = hostsInUse(places)
  const checks: Check[] = []
  const commands: string[] = []
  let installed: Host | undefined
  for (const host of HOSTS) {
    const found = await Promise.all(targetsOf([host], LEVELS, places).map((target) => checkFile(target, places)))
    checks.push(...found.flatMap((file) => file.checks))
    commands.push(...found.flatMap((file) => file.commands))
    const levels = found.filter((file) => file.commands.length > 0).length
    if (levels > 0) installed ??= host
    if (levels > 1) checks.push(twice(host))
    if (inUse.includes(host) && found.every((file) => file.checks.length === 0)) checks.push(absent(host))
  }
  const stores = commands.flatMap(storeIn)
  // The self-test opens no store. It only has to know whether any hook needs SQLite.
  const servers = stores.filter(({ store }) => isServer(store))
  const env = servers.length === commands.length ? { ...places.env, HARDWON_STORE: 'https://' } : places.env
  checks.unshift(installed ? checkLauncher(installed, { ...places, env }) : noHooks())
  return { checks, stores }
}

function storeIn(command: string): NamedStore[] {
  const [store, scope] = [/ --store "([^"]+)"/, / --scope "([^"]+)"/].map((option) => option.exec(command)?.[1])
  return store === undefined ? [] : [{ store, scope }]
}

async function checkFile(target: Target, places: Places): Promise<{ checks: Check[]; commands: string[] }> {
  const { host, level, file } = target
  const subject = host.title
  try {
    const { commands, missing } = about(file, () => wiringOf(host).inspect(withoutBom(readExact(file) ?? '')))
    if (commands.length === 0) return { checks: [], commands }
    const obstacles = (await host.setup.obstacles?.(target, places)) ?? []
    if (missing.length > 0) {
      const cure = `Run \`hardwon init --${level} --host ${host.name}\`.`
      obstacles.unshift({ problem: `${file} has no hook for ${missing.join(', ')}.`, cure })
    }
    const checks = obstacles.map(({ problem, cure }): Check => ({ subject, status: 'problem', detail: problem, cure }))
    return { checks: checks.length > 0 ? checks : [{ subject, status: 'ok', detail: `Set up in ${file}.` }], commands }
  } catch (error) {
    const cure = 'Repair the file, then run `hardwon init`.'
    return { checks: [{ subject, status: 'problem', detail: messageOf(error), cure }], commands: [] }
  }
}

/** Starts a hook as a host would. It runs Hardwon's own command, never text from a settings file. */
function checkLauncher(host: Host, { home, env }: Places): Check {
  const subject = 'launcher'
  const cure = 'Run `hardwon init`.'
  const { stdout } = spawnSync(hookCommands({ host: host.name })[0], {
    shell: true,
    env,
    input: JSON.stringify({ hook_event_name: SELF_TEST.event }),
    encoding: 'utf8',
    timeout: SELF_TEST_TIMEOUT_MS,
  })
  if (stdout?.trim() !== JSON.stringify(SELF_TEST.answer))
    return { subject, status: 'problem', detail: 'Hooks cannot start Hardwon, so calls run unchecked.', cure }
  if (launchers(home, currentPrograms()).some(({ file, text }) => readExact(file) !== text))
    return { subject, status: 'warning', detail: 'Hooks were set up with another copy of Node or Hardwon.', cure }
  return { subject, status: 'ok', detail: 'A hook starts and answers.' }
}

function noHooks(): Check {
  return { subject: 'hooks', status: 'problem', detail: 'No host has the hooks.', cure: 'Run `hardwon init`.' }
}

function absent({ name, title }: Host): Check {
  const cure = `Run \`hardwon init --host ${name}\`.`
  return { subject: title, status: 'warning', detail: 'It is in use, and has no hooks.', cure }
}

function twice({ name, title }: Host): Check {
  const cure = `Run \`hardwon uninstall --user --host ${name}\`, or the same with --project.`
  return { subject: title, status: 'warning', detail: 'It has the hooks at both levels, and may run both.', cure }
}
