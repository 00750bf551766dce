import { Command, CommanderError } from 'commander'
import { version } from '../memory/version.js'
import { registerDoctor } from './agents/doctor.js'
import { registerHook } from './agents/hook.js'
import { registerInit } from './agents/init.js'
import { registerLogin } from './agents/login.js'
import { registerMcp } from './agents/mcp.js'
import { registerScan } from './agents/scan/scan.js'
import { registerSql } from './agents/sql.js'
import { registerUninstall } from './agents/uninstall.js'
import { EXIT, isInputError, warn } from './context.js'
import { registerCheckpoints } from './control/checkpoint.js'
import { registerFreeze } from './control/freeze.js'
import { registerTrust } from './control/trust.js'
import { registerUi } from './control/ui.js'
import { registerCheck } from './failures/check.js'
import { registerLearn } from './failures/learn.js'
import { registerKeep, registerLog } from './failures/log.js'
import { registerReplay } from './failures/replay.js'
import { registerReport } from './failures/report.js'
import { registerRuleControls, registerRules } from './failures/rules.js'
import { registerWhy } from './failures/why.js'
import { registerAudit } from './knowledge/audit.js'
import { registerEval } from './knowledge/eval.js'
import { registerForget } from './knowledge/forget.js'
import { registerKnowledge } from './knowledge/knowledge.js'
import { registerProcedure } from './knowledge/procedure.js'
import { registerRemember } from './knowledge/remember.js'
import { registerReview } from './knowledge/review.js'
import { registerReflexes } from './reflexes/reflexes.js'
import { registerTeach } from './reflexes/teach.js'
import { registerExport } from './store/export.js'
import { registerPrune } from './store/prune.js'
import { registerRecover } from './store/recover.js'
import { registerScopes } from './store/scopes.js'
import { registerStatus } from './store/status.js'
import { registerServe } from './team/serve.js'
import { registerToken } from './team/token.js'

/**
 * The commands, under their headings in `--help`. Each heading is a folder here, in which one file holds a command's
 * declaration, its action and what it prints. `--help` loads all of these files, so an action loads the library with
 * `await import()`.
 */
const COMMANDS: Record<string, ((program: Command) => void)[]> = {
  Agents: [
    registerScan,
    registerInit,
    registerUninstall,
    registerLogin,
    registerDoctor,
    registerHook,
    registerMcp,
    registerSql,
  ],
  Failures: [
    registerLearn,
    registerReplay,
    registerCheck,
    registerReport,
    registerLog,
    registerRules,
    registerWhy,
    registerRuleControls,
    registerKeep,
  ],
  Knowledge: [
    registerReview,
    registerRemember,
    registerForget,
    registerKnowledge,
    registerProcedure,
    registerAudit,
    registerEval,
  ],
  Reflexes: [registerTeach, registerReflexes],
  Control: [registerTrust, registerCheckpoints, registerFreeze, registerUi],
  Store: [registerStatus, registerScopes, registerExport, registerPrune, registerRecover],
  Team: [registerServe, registerToken],
}

/** The whole command line, declared but not run. */
export function createProgram(): Command {
  const program = new Command('hardwon')
    .description('A memory that stops AI agents making the same mistake twice.')
    .version(version())
    .option(
      '--store <location>',
      'a file, or a postgres:// or https:// URL (default: $HARDWON_STORE, else one file in your data folder)',
    )
    .option('--scope <name>', 'where lessons hold (default: the repository around the current folder)')
    .option('--json', 'print JSON')
    .configureHelp({ showGlobalOptions: true })
    .showSuggestionAfterError()
    .exitOverride()
  for (const [heading, commands] of Object.entries(COMMANDS))
    for (const register of commands) register(program.commandsGroup(`${heading}:`))
  return program
}

/** Runs one command line, and sets the exit code. */
export async function main(argv: string[]): Promise<void> {
  printWarningsPlainly()
  try {
    await createProgram().parseAsync(argv)
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.badInput
      return
    }
    warn(error)
    if (process.env.HARDWON_DEBUG) console.error(error)
    process.exitCode = isInputError(error) ? EXIT.badInput : EXIT.failed
  }
}

/** Node would print the library's warnings with a process id and advice for programmers. */
function printWarningsPlainly(): void {
  const printers = process.listeners('warning')
  process.removeAllListeners('warning').on('warning', (warning) => {
    if (warning.name === 'HardwonWarning') warn(warning)
    else for (const print of printers) print(warning)
  })
}
