import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { digest } from '../../../events/digest.js'
import { parseObject } from '../../fields.js'
import { realPath } from '../host-settings.js'
import { removeFile, writeExact } from './files.js'
import { launcherFolder } from './launchers.js'

/** What `init` did to one file, so that `uninstall` can undo it. */
export interface Receipt {
  file: string
  /** The file without Hardwon. Absent if there was none. */
  before?: string
  /** A digest of the file as `init` left it. */
  after: string
  /** The topmost folder that `init` made for it. */
  madeFolder?: string
  /** The hooks were there already, as in a project that a teammate has set up. */
  joined?: boolean
  /** The file is the skill, and holds no hook. */
  isSkill?: boolean
}

export function readReceipt(home: string, file: string): Receipt | undefined {
  return readReceiptFile(receiptFile(home, file))
}

export function readAllReceipts(home: string): Receipt[] {
  const folder = receiptFolder(home)
  return existsSync(folder) ? readdirSync(folder).flatMap((name) => readReceiptFile(join(folder, name)) ?? []) : []
}

/** Private, since settings may hold keys. */
export function writeReceipt(home: string, receipt: Receipt): void {
  writeExact(receiptFile(home, receipt.file), JSON.stringify(receipt), 0o600)
}

export function removeReceipt(home: string, file: string): void {
  removeFile(receiptFile(home, file), receiptFolder(home))
}

function readReceiptFile(file: string): Receipt | undefined {
  const receipt = existsSync(file) ? parseObject(readFileSync(file, 'utf8')) : undefined
  return typeof receipt?.file === 'string' ? (receipt as unknown as Receipt) : undefined
}

function receiptFolder(home: string): string {
  return join(launcherFolder(home), 'receipts')
}

function receiptFile(home: string, file: string): string {
  return join(receiptFolder(home), `${digest(realPath(file))}.json`)
}
