import { homedir } from 'node:os'
import { join, sep } from 'node:path'
import { walk } from './walk.js'

/** A folder in which a host keeps its logs. */
export interface LogFolder {
  host: string
  folder: string
  files: number
  bytes: number
}

interface Place {
  host: string
  folder: string
  /** The subfolder that holds the logs, where the folder holds other JSON too. */
  within?: string
}

/** The hosts' log folders on this machine that hold any logs. It looks at names and sizes, and opens no log. */
export async function knownLogFolders(env: NodeJS.ProcessEnv = process.env): Promise<LogFolder[]> {
  const visited = new Set<string>()
  const folders: LogFolder[] = []
  for (const { host, folder, within } of placesIn(env)) {
    const tally = { host, folder, files: 0, bytes: 0 }
    for await (const { file, stats } of walk(folder, visited)) {
      const isLog = within
        ? file.slice(folder.length).includes(sep + within + sep)
        : file.includes('.jsonl', folder.length)
      if (!isLog) continue
      tally.files++
      tally.bytes += stats.size
    }
    if (tally.files > 0) folders.push(tally)
  }
  return folders
}

function placesIn(env: NodeJS.ProcessEnv): Place[] {
  // A caller that passes its own environment means that one alone.
  const home = env.HOME || env.USERPROFILE || (env === process.env ? homedir() : undefined)
  const under = (base: string | undefined, ...names: string[]): string | undefined =>
    base ? join(base, ...names) : undefined
  const config = env.XDG_CONFIG_HOME || under(home, '.config')
  const claude = env.CLAUDE_CONFIG_DIR ? [env.CLAUDE_CONFIG_DIR] : [under(home, '.claude'), under(config, 'claude')]
  const codex = env.CODEX_HOME || under(home, '.codex')
  return [
    ...claude.map((base) => ({ host: 'claude-code', folder: under(base, 'projects') })),
    { host: 'codex', folder: under(codex, 'sessions') },
    { host: 'codex', folder: under(codex, 'archived_sessions') },
    { host: 'gemini', folder: under(env.GEMINI_CLI_HOME || home, '.gemini', 'tmp'), within: 'chats' },
  ].filter((place): place is Place => place.folder !== undefined)
}
