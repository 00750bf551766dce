import { posix, win32 } from 'node:path'
import { stringOf } from '../json/values.js'

const WINDOWS_PATH = /^(?:[A-Za-z]:[\\/]|\\\\)/

/** Where a command ran: its own folder, which may be relative or a `file:` URL, else the session's. */
export function workingFolder(own: unknown, session: string | undefined): string | undefined {
  const folder = stringOf(own)
  if (folder === undefined) return session
  if (folder.startsWith('file://')) return urlPath(folder) ?? session
  if (folder.startsWith('/') || WINDOWS_PATH.test(folder)) return folder
  return session && (WINDOWS_PATH.test(session) ? win32 : posix).join(session, folder)
}

/** Unlike `fileURLToPath`, reads the URL by the rules of the system that wrote it. */
function urlPath(url: string): string | undefined {
  try {
    const path = decodeURIComponent(new URL(url).pathname)
    return /^\/[A-Za-z]:/.test(path) ? win32.normalize(path.slice(1)) : path
  } catch {
    return undefined
  }
}
