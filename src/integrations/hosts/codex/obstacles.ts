import { parse } from 'smol-toml'
import { type JsonObject, objectOf } from '../../transcripts/json/values.js'
import type { Level, Obstacle, Places } from '../host.js'
import { isOwnCommand } from '../own-command.js'
import { isSameFile, peekSettings } from '../setup/peek.js'
import { listHooks } from './app-server.js'

const REVIEW = 'Start Codex and review them under /hooks.'
const TRUSTED = new Set<unknown>(['trusted', 'managed'])

/** Codex skips a hook that the user has not trusted, and says nothing of it. */
export async function obstacles(
  { file, level }: { file: string; level: Level },
  places: Places,
  configFile: string,
): Promise<Obstacle[]> {
  const config = peekSettings(configFile, parse)
  if (objectOf(config.features).hooks === false)
    return [{ problem: 'Hooks are switched off.', cure: `Remove "hooks = false" from [features] in ${configFile}.` }]
  const listed = await listHooks(places)
  if (!listed) return fromConfig(config, file, level === 'project' ? places.project : undefined)
  const own = listed.filter(({ command, sourcePath }) => isOwnCommand(command) && isSameFile(String(sourcePath), file))
  if (own.length === 0)
    return [level === 'project' ? untrustedProject() : { problem: 'Codex does not see the hooks.', cure: REVIEW }]
  const skipped = own.filter(({ enabled, trustStatus }) => enabled === false || !TRUSTED.has(trustStatus))
  if (skipped.length === 0) return []
  return [{ problem: `Codex skips ${skipped.length} of ${own.length} hooks as untrusted or disabled.`, cure: REVIEW }]
}

/** Without Codex to ask, the config shows whether trust was ever given, though not whether it still holds. */
function fromConfig(config: JsonObject, file: string, project: string | undefined): Obstacle[] {
  if (project && objectOf(objectOf(config.projects)[project]).trust_level !== 'trusted') return [untrustedProject()]
  const wasTrusted = Object.entries(objectOf(objectOf(config.hooks).state)).some(
    ([key, state]) => key.startsWith(`${file}:`) && objectOf(state).trusted_hash,
  )
  return wasTrusted ? [] : [{ problem: 'Codex skips the hooks as untrusted.', cure: REVIEW }]
}

function untrustedProject(): Obstacle {
  return {
    problem: 'Codex does not trust this project, so it skips its hooks.',
    cure: 'Start Codex here, trust the project, and review the hooks under /hooks.',
  }
}
