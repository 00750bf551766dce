import { resolve } from 'node:path'
import { type Command, Option } from 'commander'
import { InputError } from '../../events/errors.js'
import type { Host, SettingsLevel } from '../../integrations/hosts/host.js'
import type { FileChangeView } from '../../integrations/hosts/setup/install.js'
import type { SkillChange } from '../../integrations/hosts/setup/skills.js'
import type { LogFolder } from '../../integrations/transcripts/find.js'
import { globalsOf, isInteractive, print, storeLocation, warn, withMemory } from '../context.js'
import { commaSeparated, DRY_RUN, HOST_NAMES } from '../options.js'
import { sections } from '../output/layout.js'
import { bold, count, dim, green, plain, size } from '../output/style.js'
import { askForToken, signIn } from './login.js'
import type { EndingFlags } from './scan/end-init.js'
import { FULL } from './scan/scan.js'

interface InitFlags extends EndingFlags {
  host?: string[]
  project?: boolean
  dryRun?: boolean
  learn: boolean
  followLinks?: boolean
}

/** A store as hooks get it: a name that may be committed, and any secret apart from it. */
interface HookStore {
  name?: string
  /** The private file that is to be written. */
  credentials?: string
  notes: string[]
  /** Runs before the store is opened. */
  signIn?(): Promise<unknown>
  /** Runs once the store has opened. */
  saveSecret?(): void
}

/** What `init` will do, or has done. */
interface Initialised {
  applied: boolean
  changes: FileChangeView[]
  launchers: string[]
  skills: SkillChange[]
  /** The private file for a token or a password, if it is to be written. */
  credentials?: string
  /** The logs that can be learned from. */
  history: LogFolder[]
  /** The instruction files that agents load here. */
  instructionFiles: string[]
  notes: string[]
}

const FILES_SHOWN = 8

export function registerInit(program: Command): void {
  program
    .command('init')
    .description("add Hardwon's hooks to your agents, and learn from their instruction files and history")
    .option('--host <names>', `${HOST_NAMES}, separated by commas (default: those in use)`, commaSeparated)
    .addOption(new Option('--user', 'in your own settings, for every project (the default)').conflicts('project'))
    .option('--project', "in this project's shared settings")
    .option(...DRY_RUN)
    .option('-y, --yes', 'make the changes and learn from history without asking, but accept no rule')
    .option('--no-learn', 'do not read existing history, nor send instruction files to a server')
    .option(...FULL)
    .option('--accept [ids...]', 'accept these candidates, as `scan` shows them (default: those that are marked +)')
    .option('--share', 'with --accept, also write them to .hardwon/rules.toml')
    .option('--follow-links', 'edit a settings file through a symbolic link')
    .action(runInit)
}

/** Shows the plan, asks, installs, learns, and shows what was found. */
async function runInit(flags: InitFlags, command: Command): Promise<void> {
  if (flags.share && !flags.accept) throw new InputError('--share writes the rules that --accept names. Give both.')
  const { install, planInstall, describeFileChange } = await import('../../integrations/hosts/setup/install.js')
  const { currentPrograms } = await import('../../integrations/hosts/setup/launchers.js')
  const { currentPlaces, findHostsInUse, hostsNamed, findSettingsFiles } = await import(
    '../../integrations/hosts/setup/targets.js'
  )
  const { knownLogFolders } = await import('../../integrations/transcripts/find.js')
  const { isServer } = await import('../../memory/remote/address.js')
  const { findInstructionsFor } = await import('../knowledge/instruction-files.js')
  const { readInstructions } = await import('../../integrations/instructions/read.js')
  const { renderBriefReport, reportAsJson } = await import('../knowledge/read.js')
  const { store, scope, json } = globalsOf(command)
  const places = currentPlaces()
  const level = flags.project ? 'project' : 'user'
  const hosts = flags.host ? hostsNamed(flags.host) : findHostsInUse(places)
  if (hosts.length === 0)
    throw new InputError('No agent was found on PATH or in your settings. Name one: hardwon init --host claude-code')
  const hookStore = await planHookStore(store, command)
  const options = { store: hookStore.name, scope, followLinks: flags.followLinks }
  const plan = planInstall(findSettingsFiles(hosts, [level], places), places, options)
  const history = flags.learn ? await knownLogFolders() : []
  const isRemote = isServer(storeLocation(command))
  const found = flags.learn || !isRemote ? await findInstructionsFor(command) : undefined
  const shown: Initialised = {
    applied: false,
    changes: plan.changes.map(describeFileChange),
    launchers: plan.launchers.map(({ file }) => file),
    skills: plan.skill.changes,
    credentials: hookStore.credentials,
    history: history.filter((logs) => hosts.some(({ name }) => name === logs.host)),
    instructionFiles: found?.files.map(({ disk }) => disk.path) ?? [],
    notes: [...notesFor(hosts, level, store, currentPrograms().bin), ...hookStore.notes],
  }
  if (flags.dryRun) return print(command, shown, () => `${renderPlan(shown)}\n\nNothing was changed.`)

  const changesSomething =
    plan.launchers.length > 0 ||
    shown.credentials !== undefined ||
    shown.skills.some(({ action }) => action === 'create' || action === 'update') ||
    plan.changes.some(({ before, after }) => before !== after)
  if (!json) process.stdout.write(`${renderPlan(shown)}\n\n`)
  if (changesSomething && !(await agrees('Make these changes?', flags, command))) {
    if (isInteractive(command)) return print(command, shown, () => 'Nothing was changed.')
    throw new InputError('Nothing was changed. Pass --yes to make the changes, or --dry-run to see them.')
  }
  // A store that cannot be used is refused before any setting is touched.
  await hookStore.signIn?.()
  await withMemory(command, async (memory) => {
    hookStore.saveSecret?.()
    install(plan, places)
    const hasFiles = found !== undefined && found.files.length + found.skipped.length > 0
    const reads =
      hasFiles &&
      (!isRemote || (await agrees('Send those instruction files, redacted, to the server?', flags, command)))
    // The hooks are in place even if the store takes nothing new, as when it is frozen.
    const instructions = reads ? await readInstructions(memory, found).catch((error) => void warn(error)) : undefined
    if (instructions && !json) process.stdout.write(`${renderBriefReport(instructions)}\n\n`)
    const question = isRemote ? 'Send that history, redacted, to the server now?' : 'Learn from that history now?'
    const learns = shown.history.length > 0 && (await agrees(question, flags, command))
    const { endInit } = await import('./scan/end-init.js')
    const setUp = {
      ...{ memory, to: options, files: found?.files, notes: shown.notes },
      folders: learns ? shown.history.map(({ folder }) => folder) : [],
      status: statusOf(shown, learns),
      result: { ...shown, applied: true, instructions: instructions && reportAsJson(instructions) },
    }
    await endInit(setUp, flags, command)
  })
}

async function agrees(message: string, { yes }: InitFlags, command: Command): Promise<boolean> {
  if (yes || !isInteractive(command)) return Boolean(yes)
  const { confirm } = await import('@clack/prompts')
  return (await confirm({ message })) === true
}

function notesFor(hosts: Host[], level: SettingsLevel, store: string | undefined, bin: string): string[] {
  const isShared = level === 'project'
  return [
    ...hosts.map(({ setup }) => setup.nextStep?.(level)),
    isShared && 'These files can be committed. They do nothing for a teammate until they run `hardwon init --project`.',
    isShared &&
      store !== undefined &&
      (store.includes('://')
        ? 'They hold no secret: each teammate gives init the same --store, with credentials of their own.'
        : 'They name your store by its path, which a teammate may not have.'),
    /[\\/](?:_npx|dlx)[\\/]/.test(bin) &&
      'Hardwon is running from a temporary download. Install it for good and run init again, or the hooks will fall silent when that is cleared.',
  ].filter((note) => typeof note === 'string')
}

/** Works out how hooks will reach the store that `init` was given, and writes nothing. */
async function planHookStore(store: string | undefined, command: Command): Promise<HookStore> {
  const { isServer, serverUrl, sharedDatabaseUrl } = await import('../../memory/remote/address.js')
  const { credentialFile, readCredential, saveCredential } = await import('../../memory/remote/credentials.js')
  if (store === undefined) {
    const note = 'Hooks use HARDWON_STORE only if their host passes it on. To be sure, give init the URL as --store.'
    return { notes: process.env.HARDWON_STORE?.includes('://') ? [note] : [] }
  }
  if (store === ':memory:') throw new InputError('Each hook is a new process, so its store cannot be :memory:.')
  if (isServer(store)) return planServerStore(serverUrl(store), command)
  const url = sharedDatabaseUrl(store)
  // A hook runs in whatever folder the agent is in.
  if (url === undefined) return { name: store.includes('://') ? store : resolve(store), notes: [] }
  if (url === store || readCredential(url)?.secret === store) return { name: url, notes: [] }
  return {
    name: url,
    notes: [],
    credentials: credentialFile(url),
    saveSecret: () => saveCredential({ url, secret: store }),
  }
}

async function planServerStore(url: string, command: Command): Promise<HookStore> {
  const { exposureOf } = await import('../../memory/remote/address.js')
  const { credentialFile, readCredential } = await import('../../memory/remote/credentials.js')
  const saved = readCredential(url)?.secret
  const token = process.env.HARDWON_TOKEN || saved
  return {
    name: url,
    credentials: token !== undefined && token === saved ? undefined : credentialFile(url),
    notes: [exposureOf(url) ?? []].flat(),
    signIn: async () => signIn(url, token ?? (isInteractive(command) ? await askForToken(url, command) : undefined)),
  }
}

function renderPlan({ changes, launchers, skills, credentials, history, instructionFiles }: Initialised): string {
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
    skills.map(renderSkill).join('\n'),
    credentials && `${bold('Credentials')}: write ${plain(credentials)}, which only you can read`,
    instructionFiles.length > 0 && `${bold('Instructions')}: read ${listFiles(instructionFiles)}`,
    history
      .map(
        ({ folder, files, bytes }) => `${bold('History')}: ${count(files, 'log')}, ${size(bytes)}, in ${plain(folder)}`,
      )
      .join('\n'),
  )
}

function renderSkill({ file, action, reason = '' }: SkillChange): string {
  if (action === 'keep') return `${bold('Skill')}: leave ${plain(file)} as it is: ${plain(reason)}`
  return `${bold('Skill')}: ${action === 'none' ? 'already in' : action} ${plain(file)}`
}

function listFiles(files: readonly string[]): string {
  const more = files.length > FILES_SHOWN ? ` and ${files.length - FILES_SHOWN} more` : ''
  return files.slice(0, FILES_SHOWN).map(plain).join(', ') + more
}

function statusOf({ changes, skills, history }: Initialised, learns: boolean): string[] {
  const hosts = new Intl.ListFormat('en').format(changes.map(({ title }) => title))
  return [
    `Hardwon is set up for ${hosts}, from the next session on. \`hardwon doctor\` checks it.`,
    skills.length > 0 && 'To have more rules enforced, tell your agent: "Use the hardwon-rules skill."',
    !learns && history.length > 0 && '`hardwon learn` reads your history whenever you like.',
  ].filter((line) => typeof line === 'string')
}
