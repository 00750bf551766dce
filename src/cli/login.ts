import { resolve } from 'node:path'
import type { Command } from 'commander'
import { InputError } from '../events/errors.js'
import { describeBearer } from '../integrations/hosts/doctor/server.js'
import { exposureOf, serverUrl, sharedDatabaseUrl } from '../memory/remote/address.js'
import { credentialFile, credentialFor, removeCredential, saveCredential } from '../memory/remote/credentials.js'
import { ServerClient, type TokenStatus } from '../memory/remote/server-client.js'
import { globalsOf, isInteractive, print } from './context.js'
import { plain } from './output/style.js'

/** Far above any token. */
const MAX_INPUT_CHARS = 64 * 1024

/** `hardwon login`: saves a token that the server takes. It is never an argument, which `ps` would show. */
export async function runLogin(given: string | undefined, command: Command): Promise<void> {
  const url = serverUrl(storeOf(given, command))
  const exposure = exposureOf(url)
  if (exposure) process.stderr.write(`hardwon: ${exposure}\n`)
  const identity = await signIn(url, process.stdin.isTTY ? await askForToken(url, command) : await readInput())
  const { source, role, scopes, trusted } = identity
  const file = credentialFile(url)
  await print(command, { url, source, role, scopes, trusted, file }, () =>
    plain(`${url} knows this token as ${describeBearer(identity)}. It is saved in ${file}.`),
  )
}

/** `hardwon logout`: forgets a server's token, or the password that `init` saved for a database. */
export async function runLogout(given: string | undefined, command: Command): Promise<void> {
  const store = storeOf(given, command)
  const url = sharedDatabaseUrl(store) ?? serverUrl(store)
  const removed = removeCredential(url)
  await print(command, { url, removed }, () =>
    plain(removed ? `Removed what was saved for ${url}. That does not revoke it.` : `Nothing was saved for ${url}.`),
  )
}

/** Tries a token, and saves it if the server takes it. */
export async function signIn(url: string, token: string | undefined): Promise<TokenStatus> {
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

function storeOf(given: string | undefined, command: Command): string {
  const store = given ?? globalsOf(command).store ?? process.env.HARDWON_STORE
  if (!store) throw new InputError(`Name the server: hardwon ${command.name()} https://host:7319`)
  return store
}

/** With nothing there, the token is `HARDWON_TOKEN`. */
async function readInput(): Promise<string | undefined> {
  let text = ''
  for await (const chunk of process.stdin) {
    text += chunk
    if (text.length > MAX_INPUT_CHARS) break
  }
  if (text.trim() === '' && !process.env.HARDWON_TOKEN) throw new InputError('There is no token on standard input.')
  return text.trim() || undefined
}
