import { homedir } from 'node:os'
import { join } from 'node:path'

/** Hardwon's folder among the user's application data. */
export function dataFolder(env: NodeJS.ProcessEnv = process.env): string {
  if (env.XDG_DATA_HOME) return join(env.XDG_DATA_HOME, 'hardwon')
  if (process.platform === 'win32') return join(env.LOCALAPPDATA ?? join(homedir(), 'AppData', 'Local'), 'hardwon')
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support', 'hardwon')
  return join(homedir(), '.local', 'share', 'hardwon')
}

export function defaultStore(env: NodeJS.ProcessEnv = process.env): string {
  return env.HARDWON_STORE || join(dataFolder(env), 'memory.db')
}
