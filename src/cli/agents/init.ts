import { resolve } from 'node:path'
import { type Command, Option } from 'commander'
import { InputError } from '../../events/errors.js'
import type { Host, SettingsLevel } from '../../integrations/hosts/host.js'
import type { FileChangeView } from '../../integrations/hosts/setup/install.js'
import type { SkillChange } from '../../integrations/hosts/setup/skills.js'
import type { InstructionsReport } from '../../integrations/instructions/read.js'
import type { LogFolder } from '../../integrations/transcripts/find.js'
import type { Learned } from '../../integrations/transcripts/learn.js'
import type { Report } from '../../learners/failures/review/report.js'
import type { Memory } from '../../memory/memory.js'
import { globalsOf, isInputError, isInteractive, print, storeLocation, warn, withMemory } from '../context.js'
import { REPORT_ROWS, renderLearned } from '../failures/learn.js'
import { renderReport } from '../failures/report.js'
import { commaSeparated, DRY_RUN, HOST_NAMES } from '../options.js'
import { sections } from '../output/layout.js'
import { withProgress } from '../output/progress.js'
import { bold, count, dim, green, plain, size, yellow } from '../output/style.js'
import { askForToken, signIn } from './login.js'

interface InitFlags {
  host?: string[]
  project?: boolean
  dryRun?: boolean
  yes?: boolean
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
  instructions?: InstructionsReport
  learned?: Learned
  report?: Report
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
    .option('-y, --yes', 'make the changes and learn from history without asking')
    .option('--no-learn', 'do not read existing history, nor send instruction files to a server')
    .option('--follow-links', 'edit a settings file through a symbolic link')
    .action(runInit)
}

/** Shows the plan, asks, installs, learns, and shows what was found. */
async function runInit(flags: InitFlags, command: Command): Promise<void> {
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
    const done: Initialised = { ...shown, applied: true }
    const hasFiles = found !== undefined && found.files.length + found.skipped.length > 0
    if (
      hasFiles &&
      (!isRemote || (await agrees('Send those instruction files, redacted, to the server?', flags, command)))
    )
      // The hooks are in place even if the store takes nothing new, as when it is frozen.
      done.instructions = await readInstructions(memory, found).catch((error) => void warn(error))
    const question = isRemote ? 'Send that history, redacted, to the server now?' : 'Learn from that history now?'
    if (shown.history.length > 0 && (await agrees(question, flags, command))) {
      const folders = shown.history.map(({ folder }) => folder)
      Object.assign(done, await learnFrom(folders, memory))
    }
    const { instructions } = done
    await print(command, { ...done, instructions: instructions && reportAsJson(instructions) }, () =>
      sections(instructions && renderBriefReport(instructions), renderInitialised(done)),
    )
  })
}

async function agrees(message: string, { yes }: InitFlags, command: Command): Promise<boolean> {
  if (yes || !isInteractive(command)) return Boolean(yes)
  const { confirm } = await import('@clack/prompts')
  return (await confirm({ message })) === true
}

async function learnFrom(folders: string[], memory: Memory): Promise<Pick<Initialised, 'learned' | 'report'>> {
  const { learn } = await import('../../integrations/transcripts/learn.js')
  const { selectLogs } = await import('../../integrations/transcripts/find.js')
  // The folders may hold no log that can be read, and the hooks are in place all the same.
  const selection = await selectLogs(folders).catch((error) => {
    if (!isInputError(error)) throw error
  })
  if (!selection) return {}
  const learned = await withProgress((onProgress) => learn(memory, selection, { onProgress }))
  return { learned, report: await memory.report({ scopes: learned.scopes, limit: REPORT_ROWS }) }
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

function renderInitialised({ changes, skills, history, notes, learned, report }: Initialised): string {
  const hosts = new Intl.ListFormat('en').format(changes.map(({ title }) => title))
  return sections(
    learned && renderLearned(learned),
    report && report.calls > 0 && renderReport(report),
    `Hardwon is set up for ${hosts}, from the next session on. \`hardwon doctor\` checks it.`,
    skills.length > 0 &&
      'To have the rules in your instruction files enforced, tell your agent: "Use the hardwon-rules skill."',
    !learned && history.length > 0 && '`hardwon learn` reads your history whenever you like.',
    notes.map(yellow).join('\n'),
  )
}
