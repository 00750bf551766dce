import { digest } from '../../../events/digest.js'
import { InputError } from '../../../events/errors.js'
import type { Level } from '../host.js'
import { about, readExact, withBomOf, withoutBom } from './files.js'
import type { Target } from './places.js'
import type { Receipt } from './receipts.js'
import { wiringOf } from './wiring.js'

/** A file as it is and as it will be. No text means no file. */
export interface Change extends Target {
  before: string | undefined
  after: string | undefined
}

/** A change as it is shown. It quotes nothing of the user's settings, which may hold keys. */
export interface ChangeView {
  host: string
  title: string
  level: Level
  file: string
  action: 'create' | 'update' | 'delete' | 'none'
  /** The events that call Hardwon afterwards, or for a removal those that did, and with what. */
  events: string[]
  commands: string[]
}

export function viewOf({ host, level, file, before, after }: Change): ChangeView {
  const [now, then] = [after, before].map((text) => wiringOf(host).inspect(withoutBom(text ?? '')))
  const { events = [], commands = [] } = (now?.events.length ? now : then) ?? {}
  return { host: host.name, title: host.title, level, file, action: actionOf(before, after), events, commands }
}

/** The file without Hardwon: its very bytes from before `init` if nobody has edited it since, else all but our hooks. */
export function withoutHardwon({ host }: Target, text: string | undefined, receipt?: Receipt): string | undefined {
  if (text === undefined) return undefined
  if (receipt?.after === digest(text)) return receipt.before
  return withBomOf(text, wiringOf(host).remove(withoutBom(text), withoutBom(receipt?.before)))
}

/** A person may think for a while between the plan and the yes, and hosts write their own settings. */
export function requireUnchanged(changes: readonly Change[]): void {
  for (const { file, before } of changes) {
    if (about(file, () => readExact(file)) !== before)
      throw new InputError(`${file} has changed meanwhile. Nothing was written; run the command again.`)
  }
}

function actionOf(before: string | undefined, after: string | undefined): ChangeView['action'] {
  if (before === after) return 'none'
  if (before === undefined) return 'create'
  return after === undefined ? 'delete' : 'update'
}
