import type { Command } from 'commander'
import { InputError } from '../events/errors.js'
import type { Host, Level, Places } from '../integrations/hosts/host.js'
import { install, planInstall, viewOf } from '../integrations/hosts/setup/install.js'
import { currentPrograms } from '../integrations/hosts/setup/launchers.js'
import { currentPlaces, hostsInUse, hostsNamed, targetsOf } from '../integrations/hosts/setup/targets.js'
import { knownLogFolders, selectLogs } from '../integrations/transcripts/find.js'
import { learn } from '../integrations/transcripts/learn.js'
import type { Memory } from '../memory/local.js'
import { isServer } from '../memory/remote/address.js'
import { defaultStore } from '../store/default-location.js'
import { globalsOf, isInteractive, print, withMemory } from './context.js'
import { hookStoreOf } from './hook-store.js'
import { withProgress } from './output/progress.js'
import { type Initialised, renderInitialised, renderPlan } from './views/hosts.js'

export interface InitFlags {
  host?: string[]
  project?: boolean
  dryRun?: boolean
  yes?: boolean
  learn: boolean
  followLinks?: boolean
}

/** Enough to show what was found on one screen. */
const REPORT_ROWS = 5

/** `hardwon init`: shows the plan, asks, installs, learns, and shows what was found. */
export async function runInit(flags: InitFlags, command: Command): Promise<void> {
  const { store, scope, json } = globalsOf(command)
  const places = currentPlaces()
  const level = flags.project ? 'project' : 'user'
  const hosts = chooseHosts(flags, places)
  const hookStore = hookStoreOf(store, command)
  const options = { store: hookStore.name, scope, followLinks: flags.followLinks }
  const plan = planInstall(targetsOf(hosts, [level], places), places, options)
  const history = flags.learn ? await knownLogFolders() : []
  const shown: Initialised = {
    applied: false,
    changes: plan.changes.map(viewOf),
    launchers: plan.launchers.map(({ file }) => file),
    credentials: hookStore.credentials,
    history: history.filter((logs) => hosts.some(({ name }) => name === logs.host)),
    notes: [...notesFor(hosts, level, store), ...hookStore.notes],
  }
  if (flags.dryRun) return print(command, shown, () => `${renderPlan(shown)}\n\nNothing was changed.`)

  const changesSomething =
    plan.launchers.length > 0 ||
    shown.credentials !== undefined ||
    plan.changes.some(({ before, after }) => before !== after)
  if (!json) process.stdout.write(`${renderPlan(shown)}\n\n`)
  if (changesSomething && !(await agrees('Make these changes?', flags, command))) {
    if (isInteractive(command)) return print(command, shown, () => 'Nothing was changed.')
    throw new InputError('Nothing was changed. Pass --yes to make the changes, or --dry-run to see them.')
  }
  // A store that cannot be used is refused before any setting is touched.
  await hookStore.admit?.()
  await withMemory(command, async (memory) => {
    hookStore.keep?.()
    install(plan, places)
    const done: Initialised = { ...shown, applied: true }
    const question = isServer(store ?? defaultStore())
      ? 'Send that history, redacted, to the server now?'
      : 'Learn from that history now?'
    if (shown.history.length > 0 && (await agrees(question, flags, command))) {
      const folders = shown.history.map(({ folder }) => folder)
      Object.assign(done, await learnFrom(folders, memory))
    }
    await print(command, done, renderInitialised)
  })
}

function chooseHosts({ host }: InitFlags, places: Places): Host[] {
  const hosts = host ? hostsNamed(host) : hostsInUse(places)
  if (hosts.length > 0) return hosts
  throw new InputError('No agent was found on PATH or in your settings. Name one: hardwon init --host claude-code')
}

async function agrees(message: string, { yes }: InitFlags, command: Command): Promise<boolean> {
  if (yes || !isInteractive(command)) return Boolean(yes)
  const { confirm } = await import('@clack/prompts')
  return (await confirm({ message })) === true
}

async function learnFrom(folders: string[], memory: Memory): Promise<Pick<Initialised, 'learned' | 'report'>> {
  // The folders may hold no log that can be read, and the hooks are in place all the same.
  const selection = await selectLogs(folders).catch((error) => {
    if (!(error instanceof InputError)) throw error
  })
  if (!selection) return {}
  const learned = await withProgress((onProgress) => learn(memory, selection, { onProgress }))
  return { learned, report: await memory.report({ scopes: learned.scopes, limit: REPORT_ROWS }) }
}

function notesFor(hosts: Host[], level: Level, store: string | undefined): string[] {
  const isShared = level === 'project'
  return [
    ...hosts.map(({ setup }) => setup.nextStep?.(level)),
    isShared && 'These files can be committed. They do nothing for a teammate until they run `hardwon init --project`.',
    isShared &&
      store !== undefined &&
      (store.includes('://')
        ? 'They hold no secret: each teammate gives init the same --store, with credentials of their own.'
        : 'They name your store by its path, which a teammate may not have.'),
    /[\\/](?:_npx|dlx)[\\/]/.test(currentPrograms().bin) &&
      'Hardwon is running from a temporary download. Install it for good and run init again, or the hooks will fall silent when that is cleared.',
  ].filter((note) => typeof note === 'string')
}
