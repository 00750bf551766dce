import { dirname, join } from 'node:path'
import { objectOf } from '../../transcripts/json/values.js'
import type { Level, Obstacle, Places } from '../host.js'
import { isWithin, peekSettings } from '../setup/peek.js'

/** Gemini CLI's switches for hooks, and its trust in the project's folder. */
export function obstacles(level: Level, places: Places, folders: Record<Level, string>, name: string): Obstacle[] {
  const found: Obstacle[] = []
  const files = [...new Set([folders.project, folders.user])].map((folder) => join(folder, 'settings.json'))
  const switchesIn = (file: string): Record<string, unknown> => objectOf(peekSettings(file).hooksConfig)
  const deciding = files.find((file) => 'enabled' in switchesIn(file))
  if (deciding && switchesIn(deciding).enabled === false)
    found.push({ problem: 'Hooks are switched off.', cure: `Set hooksConfig.enabled to true in ${deciding}.` })
  for (const file of files.filter((each) => [switchesIn(each).disabled].flat().includes(name)))
    found.push({ problem: 'The hooks are disabled.', cure: `Remove "${name}" from hooksConfig.disabled in ${file}.` })
  if (level === 'project' && !isTrusted(places, folders.user)) {
    found.push({
      problem: 'Gemini CLI does not trust this folder, so it skips its hooks.',
      cure: 'Start Gemini CLI here and trust the folder.',
    })
  }
  return found
}

function isTrusted({ project, env }: Places, userFolder: string): boolean {
  if (env.GEMINI_CLI_TRUST_WORKSPACE === 'true') return true
  const { security } = peekSettings(join(userFolder, 'settings.json'))
  if (objectOf(objectOf(security).folderTrust).enabled === false) return true
  const rules = peekSettings(env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(userFolder, 'trustedFolders.json'))
  const [nearest] = Object.entries(rules)
    .filter(([folder, trust]) => isWithin(project, trust === 'TRUST_PARENT' ? dirname(folder) : folder))
    .sort(([a], [b]) => b.length - a.length)
  return nearest !== undefined && nearest[1] !== 'DO_NOT_TRUST'
}
