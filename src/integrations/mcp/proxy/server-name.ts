import { digest } from '../../../events/digest.js'
import { InputError } from '../../../events/errors.js'

const LAUNCHER =
  /^(?:npx|bunx|pnpx|uvx|npm|pnpm|yarn|bun|deno|node|tsx|uv|pipx|python[\d.]*|docker|podman|env|cmd|c|run|exec|dlx|tool)$/
/** After any other flag comes what may be its value, and so perhaps a secret. */
const BARE_FLAG = /^(?:-[yimq]|--(?:yes|rm|init|quiet))$/
const VALID_NAME = /^[A-Za-z\d][\w.-]{0,63}$/
const LABEL_CHARS = 32
/** Tells apart the few servers that one person runs. */
const HASH_CHARS = 6

/**
 * The name given, else a word from the command and a hash of all of it. The server's own name is not used, since
 * two copies that serve different folders or databases report the same one.
 */
export function serverName(command: readonly string[], given?: string): string {
  if (given === undefined) return `${labelOf(command)}-${digest(command).slice(0, HASH_CHARS)}`
  if (VALID_NAME.test(given) && !given.includes('__')) return given
  throw new InputError('A server name is up to 64 letters, digits, dots, hyphens and single underscores.')
}

function labelOf(command: readonly string[]): string {
  for (const [index, word] of command.entries()) {
    const before = command[index - 1] ?? ''
    if (word.startsWith('-') || word.includes('=') || word.includes('://')) continue
    if (before.startsWith('-') && !BARE_FLAG.test(before) && !before.includes('=')) continue
    const file = word.split(/[\\/]/).at(-1) ?? ''
    const [bare = ''] = file.replace(/\.(?:[cm]?[jt]s|py|exe|cmd)$/i, '').split(/[@:]/)
    const label = bare.toLowerCase().slice(0, LABEL_CHARS)
    if (label && !LAUNCHER.test(label)) return label.replace(/[^a-z\d]+/g, '-')
  }
  return 'server'
}
