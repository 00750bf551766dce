import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { join } from 'node:path'
import open from 'open'
import { messageOf } from '../../events/errors.js'

/** Long enough for a browser's first start on a slow machine. */
const REDIRECT_LIFE_MS = 60_000

/** Whether a browser that is started here would appear before the user. */
export function hasBrowser({ env, platform } = process): boolean {
  if (env.SSH_CONNECTION) return false
  if (env.BROWSER || platform === 'darwin' || platform === 'win32') return true
  return Boolean(env.DISPLAY || env.WAYLAND_DISPLAY || env.WSL_DISTRO_NAME)
}

/** Opens a link or a file in `BROWSER`, else in the default one. Failing is no error: the link has been printed. */
export async function launch(target: string): Promise<void> {
  const name = process.env.BROWSER
  await open(target, name ? { app: { name } } : {}).then((child) => child.on('error', warnNoBrowser), warnNoBrowser)
}

/**
 * Opens a link that holds a secret. Any user can read a command line, so the browser is given a file that only this
 * user can read, and that leads on to the link.
 */
export async function launchPrivately(link: string): Promise<void> {
  try {
    // A snap has a /tmp of its own, and may read nothing hidden in the home folder.
    const folder = mkdtempSync(join(existsSync(join(homedir(), 'snap')) ? homedir() : tmpdir(), 'hardwon-ui-'))
    const remove = (): void => rmSync(folder, { recursive: true, force: true })
    setTimeout(remove, REDIRECT_LIFE_MS).unref()
    // At the first signal, since a second one, such as npx passes on, ends the process at once.
    for (const signal of ['SIGINT', 'SIGTERM'] as const) process.prependOnceListener(signal, remove)
    const file = join(folder, 'open.html')
    writeFileSync(file, redirectTo(link), { mode: 0o600 })
    await launch(file)
  } catch (error) {
    warnNoBrowser(error)
  }
}

/** The link's parameters are percent-encoded, which leaves only its ampersands to escape. */
function redirectTo(link: string): string {
  return `<!doctype html><title>Hardwon</title><meta http-equiv="refresh" content="0;url=${link.replaceAll('&', '&amp;')}">\n`
}

function warnNoBrowser(error: unknown): void {
  process.stderr.write(`hardwon: no browser could be opened: ${messageOf(error)}\n`)
}
