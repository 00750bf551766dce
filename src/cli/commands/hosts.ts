import { type Command, Option } from 'commander'
import { InputError } from '../../events/errors.js'
import { globalsOf, print } from '../context.js'
import { EXIT } from '../exit.js'
import type { InitFlags } from '../init.js'
import type { UninstallFlags } from '../uninstall.js'

const DRY_RUN = ['--dry-run', 'show what would change, and change nothing'] as const
const HOST_NAMES = 'claude-code, codex, gemini, cursor or opencode'

export function registerHosts(program: Command): void {
  program
    .command('init')
    .description("add Hardwon's hooks to your agents, and learn from their history")
    .option('--host <names>', `${HOST_NAMES}, separated by commas (default: those in use)`, names)
    .addOption(new Option('--user', 'in your own settings, for every project (the default)').conflicts('project'))
    .option('--project', "in this project's shared settings")
    .option(...DRY_RUN)
    .option('-y, --yes', 'make the changes and learn from history without asking')
    .option('--no-learn', 'do not read existing history')
    .option('--follow-links', 'edit a settings file through a symbolic link')
    .action(async (flags: InitFlags, command: Command) => (await import('../init.js')).runInit(flags, command))

  program
    .command('uninstall')
    .description('take the hooks out again; the store stays')
    .option('--host <names>', 'only these hosts, separated by commas', names)
    .addOption(new Option('--user', 'only from your own settings').conflicts('project'))
    .option('--project', "only from this project's settings, whoever put them there")
    .option(...DRY_RUN)
    .addOption(new Option('-y, --yes').hideHelp())
    .action(async (flags: UninstallFlags, command: Command) =>
      (await import('../uninstall.js')).runUninstall(flags, command),
    )

  program
    .command('login')
    .description("save a server's token for hooks and commands; it is read from standard input, or asked for")
    .argument('[url]', 'the server (default: the store)')
    .action(async (url: string | undefined, _flags: object, command: Command) =>
      (await import('../login.js')).runLogin(url, command),
    )

  program
    .command('logout')
    .description("forget a server's token, or a database's password")
    .argument('[url]', 'the server or the database (default: the store)')
    .action(async (url: string | undefined, _flags: object, command: Command) =>
      (await import('../login.js')).runLogout(url, command),
    )

  program
    .command('doctor')
    .description("check the store, the hooks and the hosts' trust in them")
    .option('--clear', 'forget the hook errors and the counts of dropped outcomes once they are shown')
    .action(runDoctor)

  // The bin starts a hook itself, before any of this loads. This is for help, and for a person who names no host.
  program
    .command('hook')
    .description("answer one event of a host's hook protocol; init sets this up")
    .argument('<host>', HOST_NAMES)
    .action(() => {
      throw new InputError('A hook is started as: hardwon hook HOST')
    })
}

async function runDoctor({ clear }: { clear?: boolean }, command: Command): Promise<void> {
  const { diagnose } = await import('../../integrations/hosts/doctor/index.js')
  const { currentPlaces } = await import('../../integrations/hosts/setup/targets.js')
  const { renderDiagnosis } = await import('../views/hosts-doctor.js')
  const diagnosis = await diagnose(currentPlaces(), { ...globalsOf(command), clear })
  await print(command, diagnosis, renderDiagnosis)
  if (!diagnosis.ok) process.exitCode = EXIT.failed
}

function names(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((name) => name.trim())]
}
