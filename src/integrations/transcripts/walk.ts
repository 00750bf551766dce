import type { Stats } from 'node:fs'
import { readdir, realpath, stat } from 'node:fs/promises'
import { join } from 'node:path'

/** A file that may be a log. */
export interface Found {
  file: string
  /** The path with links resolved, which is the same however the file was reached. */
  real: string
  stats: Stats
}

/** `tool-results` holds the long outputs of Claude Code's tools, which may be any JSON at all. */
const SKIPPED_FOLDERS = new Set(['node_modules', '.git', 'tool-results'])
/** Archives are listed so that the reader can say why it cannot read them. */
const LOG_NAME = /\.(?:jsonl?|ndjson|traj|log)(?:\.\d+)?(?:\.(?:gz|zst))?$/i

/** The files under a folder that are named like logs, in name order. Links are followed, each folder once. */
export async function* walk(folder: string, visited = new Set<string>()): AsyncGenerator<Found> {
  const real = await realpath(folder).catch(() => undefined)
  if (real === undefined || visited.has(real)) return
  visited.add(real)
  const children = await readdir(folder, { withFileTypes: true }).catch(() => [])
  for (const child of children.sort((one, other) => (one.name < other.name ? -1 : 1))) {
    if (SKIPPED_FOLDERS.has(child.name) || (child.isFile() && !LOG_NAME.test(child.name))) continue
    const file = join(folder, child.name)
    const stats = await stat(file).catch(() => undefined)
    if (stats?.isDirectory()) yield* walk(file, visited)
    else if (stats?.isFile() && LOG_NAME.test(child.name)) {
      yield { file, real: child.isSymbolicLink() ? await realpath(file) : join(real, child.name), stats }
    }
  }
}
