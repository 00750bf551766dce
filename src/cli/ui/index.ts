import { isServer, serverUrl } from '../../memory/remote/address.js'
import { serve } from '../../server/index.js'
import { defaultStore } from '../../store/default-location.js'
import type { GlobalOptions } from '../context.js'
import { sections } from '../output/layout.js'
import { bold, dim } from '../output/style.js'
import { untilStopped } from '../serving.js'
import { hasBrowser, launch, launchPrivately } from './browser.js'

export interface UiFlags {
  port?: number
  open: boolean
}

/** Serves the page until it is stopped or, if the store is a server, opens that server's own. */
export async function showPage({ port, open }: UiFlags, options: GlobalOptions): Promise<void> {
  const { store = defaultStore(), scope, json } = options
  const opens = open && hasBrowser()
  const say = (facts: object, words: string): unknown =>
    process.stdout.write(`${json ? JSON.stringify(facts) : words}\n`)

  if (isServer(store)) {
    const url = serverUrl(store)
    const link = linkTo(url, { scope })
    say({ url, link }, `That server's page is at ${bold(link)}\nSign in there with your token.`)
    if (opens) await launch(link)
    return
  }

  const server = await serve({ store, scope, port })
  const stopped = untilStopped(server)
  const link = linkTo(server.url, { scope, token: server.token })
  say({ url: server.url, link }, announcement(link, opens))
  if (opens) await launchPrivately(link)
  await stopped
}

/** A browser sends no fragment to any server, and the page strikes the token out as it loads. */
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
