import { InputError } from '../../../events/errors.js'
import type { HookArguments } from '../hook/arguments.js'
import { LAUNCHER_FOLDER } from '../host-settings.js'

export type StoreOptions = Pick<HookArguments, 'store' | 'scope'>

/** What some shell, or a host's own expansion of variables, would act on even between double quotes. */
const UNQUOTABLE = /["$%`!\\\u201c-\u201e\p{Cc}]/u

/**
 * The command for a host's settings: this platform's first, then the other's. Neither names a path of this machine,
 * so a shared file works for each teammate who has run `init`, and answers "no opinion" for those who have not.
 */
export function hookCommands(
  { host, store, scope, mode }: HookArguments,
  platform = process.platform,
): [string, string] {
  const isWindows = platform === 'win32'
  // The launchers look for the mode right after the host.
  const options = (mode ? ` --${mode}` : '') + storeOptions({ store, scope }, platform)
  const posix = `sh ~/${LAUNCHER_FOLDER}/launch hook ${host}${options} 2>/dev/null || echo '{}'`
  // Hosts on Windows use cmd, PowerShell or Git Bash, which share no way to say "or else".
  const script = `try{require(require('os').homedir()+'/${LAUNCHER_FOLDER}/launch.cjs')}catch{console.log('{}')}`
  const windows = `node -e "${script}" hook ${host}${options}`
  return isWindows ? [windows, posix] : [posix, windows]
}

/** What follows a command so that it reaches the hooks' store, in any shell. */
export function storeOptions({ store, scope }: StoreOptions, platform = process.platform): string {
  return option('store', platform === 'win32' ? store?.replaceAll('\\', '/') : store) + option('scope', scope)
}

function option(name: string, value: string | undefined): string {
  if (value === undefined) return ''
  if (value.includes('://') && /[@?]/.test(value))
    throw new InputError(
      `A ${name} URL may hold a password, so it is not written into settings. Set HARDWON_STORE instead.`,
    )
  if (value === '' || UNQUOTABLE.test(value))
    throw new InputError(`A hook's --${name} cannot be empty or contain any of " $ % \` ! \\ or a control character.`)
  return ` --${name} "${value}"`
}
