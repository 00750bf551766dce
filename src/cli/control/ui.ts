import type { Command } from 'commander'
import type { Memory } from '../../memory/memory.js'
import { defaultStore } from '../../store/default-location.js'
import { globalsOf, print, withMemory } from '../context.js'
import { portNumber } from '../options.js'
import { sections } from '../output/layout.js'
import { bold, dim } from '../output/style.js'
import { untilStopped } from '../team/serve.js'

interface UiFlags {
  port?: number
  open: boolean
}

export function registerUi(program: Command): void {
  program
    .command('ui')
    .description('open a page that shows what was learned, and what awaits review')
    .option('--port <number>', '0 takes any free one (default: 7319, or any if that is taken)', portNumber)
    .option('--no-open', 'print the link, and open no browser')
    .action(runUi)
}

/** Serves the page until it is stopped or, if the store is a server, opens that server's own. */
async function runUi({ port, open }: UiFlags, command: Command): Promise<void> {
  const { isServer, serverUrl } = await import('../../memory/remote/address.js')
  const { hasBrowser, launch, launchPrivately } = await import('./browser.js')
  const { store = defaultStore(), scope } = globalsOf(command)
  const opens = open && hasBrowser()

  if (isServer(store)) {
    const url = serverUrl(store)
    const link = linkTo(url, { scope })
    await print(command, { url, link }, () => `That server's page is at ${bold(link)}\nSign in there with your token.`)
    if (opens) await launch(link)
    return
  }

  const shown = scope ?? (await withMemory(command, scopeInUse))
  const { serve } = await import('../../server/index.js')
  const server = await serve({ store, scope, port, probes: true })
  const stopped = untilStopped(server)
  const link = linkTo(server.url, { scope: shown, token: server.token })
  await print(command, { url: server.url, link }, () => announcement(link, opens))
  if (opens) await launchPrivately(link)
  await stopped
}

/** The page opens on the project that the command is run in, as other commands do, unless nothing is known of it. */
async function scopeInUse({ scope, scopes }: Memory): Promise<string | undefined> {
  return (await scopes.list()).find(({ name }) => name === scope)?.name
}

/** A browser sends no fragment to any server, and the page removes the token from the address as it loads. */
function linkTo(url: string, params: { scope?: string; token?: string }): string {
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value !== undefined)))
  return `${url}/${query && `#/overview?${query}`}`
}

function announcement(link: string, opens: boolean): string {
  return sections(
    opens ? 'Opening the page in your browser. If it does not appear, open this link:' : 'Open this link in a browser:',
    `  ${bold(link)}`,
    dim("It signs you in as the store's owner until this command ends, so keep it to yourself. Ctrl+C ends it."),
  )
}
