import { resolve } from 'node:path'
import type { Command } from 'commander'
import { InputError } from '../../events/errors.js'
import type { TokenStatus } from '../../memory/remote/server-client.js'
import { globalsOf, isInteractive, print, warn } from '../context.js'
import { plain } from '../output/style.js'

/** Far above any token. */
const MAX_INPUT_CHARS = 64 * 1024

export function registerLogin(program: Command): void {
  program
    .command('login')
    .description("save a server's token for hooks and commands; it is read from standard input, or asked for")
    .argument('[url]', 'the server (default: the store)')
    .action(runLogin)

  program
    .command('logout')
    .description("forget a server's token, or a database's password")
    .argument('[url]', 'the server or the database (default: the store)')
    .action(runLogout)
}

/** The token is never an argument, which `ps` would show. */
async function runLogin(given: string | undefined, _options: object, command: Command): Promise<void> {
  const { describeToken } = await import('../../integrations/hosts/doctor/server.js')
  const { exposureOf, serverUrl } = await import('../../memory/remote/address.js')
  const { credentialFile } = await import('../../memory/remote/credentials.js')
  const url = serverUrl(chosenStore(given, command))
  const exposure = exposureOf(url)
  if (exposure) warn(exposure)
  const identity = await signIn(url, process.stdin.isTTY ? await askForToken(url, command) : await readTokenFromStdin())
  const { source, role, scopes, trusted } = identity
  const file = credentialFile(url)
  await print(command, { url, source, role, scopes, trusted, file }, () =>
    plain(`${url} knows this token as ${describeToken(identity)}. It is saved in ${file}.`),
  )
}

async function runLogout(given: string | undefined, _options: object, command: Command): Promise<void> {
  const { serverUrl, sharedDatabaseUrl } = await import('../../memory/remote/address.js')
  const { removeCredential } = await import('../../memory/remote/credentials.js')
  const store = chosenStore(given, command)
  const url = sharedDatabaseUrl(store) ?? serverUrl(store)
  const removed = removeCredential(url)
  await print(command, { url, removed }, () =>
    plain(removed ? `Removed what was saved for ${url}. That does not revoke it.` : `Nothing was saved for ${url}.`),
  )
}

/** Tries a token, and saves it if the server takes it. */
export async function signIn(url: string, token: string | undefined): Promise<TokenStatus> {
  const { credentialFor, saveCredential } = await import('../../memory/remote/credentials.js')
  const { ServerClient } = await import('../../memory/remote/server-client.js')
  const credential = credentialFor(url, token)
  const server = new ServerClient(credential, { caller: 'command' })
  const identity = await server.identify().finally(() => server.close())
  const extra = process.env.NODE_EXTRA_CA_CERTS
  saveCredential({ ...credential, ...(extra && { certificates: resolve(extra) }) })
  return identity
}

export async function askForToken(url: string, command: Command): Promise<string> {
  if (!isInteractive(command)) throw new InputError(`Give the token on standard input: hardwon login ${url} < FILE`)
  const { password } = await import('@clack/prompts')
  const token = await password({ message: `The token for ${url}` })
  if (typeof token !== 'string') throw new InputError('Nothing was changed.')
  return token
}

function chosenStore(given: string | undefined, command: Command): string {
  const store = given ?? globalsOf(command).store ?? process.env.HARDWON_STORE
  if (!store) throw new InputError(`Name the server: hardwon ${command.name()} https://host:7319`)
  return store
}

/** With nothing there, the token is `HARDWON_TOKEN`. */
async function readTokenFromStdin(): Promise<string | undefined> {
  let text = ''
  for await (const chunk of process.stdin) {
    text += chunk
    if (text.length > MAX_INPUT_CHARS) break
  }
  if (text.trim() === '' && !process.env.HARDWON_TOKEN) throw new InputError('There is no token on standard input.')
  return text.trim() || undefined
}
