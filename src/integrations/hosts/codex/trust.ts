import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { parse } from 'smol-toml'
import { type JsonObject, objectOf, objectsOf, parseObject } from '../../fields.js'
import type { InstalledHooks, Places, SetupProblem } from '../host.js'
import { isOwnCommand, isOwnPlugin, isSameFile } from '../host-settings.js'

const REVIEW = 'Start Codex and review them under /hooks.'
const TRUSTED = new Set<unknown>(['trusted', 'managed'])
/** A first start sets up Codex's own state, which is slow on a busy machine. */
const TIMEOUT_MS = 20_000
const [INITIALIZE_ID, LIST_ID] = [1, 2]

/** Codex skips a hook that the user has not trusted, and says nothing of it. */
export async function findTrustProblems({
  file,
  level,
  places,
  folders,
  readSettings,
}: InstalledHooks): Promise<SetupProblem[]> {
  const configFile = join(folders.user, 'config.toml')
  const config = readSettings(configFile, parse)
  if (objectOf(config.features).hooks === false)
    return [{ detail: 'Hooks are switched off.', remedy: `Remove "hooks = false" from [features] in ${configFile}.` }]
  const listed = await listHooks(places)
  if (!listed) return fromConfig(config, file, level === 'project' ? places.project : undefined)
  const own = listed.filter(({ command, sourcePath, pluginId }) =>
    file ? isOwnCommand(command) && isSameFile(String(sourcePath), file) : isOwnPlugin(pluginId),
  )
  if (own.length === 0)
    return [level === 'project' ? untrustedProject() : { detail: 'Codex does not see the hooks.', remedy: REVIEW }]
  const skipped = own.filter(({ enabled, trustStatus }) => enabled === false || !TRUSTED.has(trustStatus))
  if (skipped.length === 0) return []
  return [{ detail: `Codex skips ${skipped.length} of ${own.length} hooks as untrusted or disabled.`, remedy: REVIEW }]
}

export function hasPlugin(folder: string, readSettings: InstalledHooks['readSettings']): boolean {
  return Object.entries(objectOf(readSettings(join(folder, 'config.toml'), parse).plugins)).some(
    ([name, plugin]) => isOwnPlugin(name) && objectOf(plugin).enabled !== false,
  )
}

/** Without Codex to ask, the config shows whether trust was ever given, though not whether it still holds. */
function fromConfig(config: JsonObject, file: string | undefined, project: string | undefined): SetupProblem[] {
  if (project && objectOf(objectOf(config.projects)[project]).trust_level !== 'trusted') return [untrustedProject()]
  const wasTrusted = Object.entries(objectOf(objectOf(config.hooks).state)).some(
    ([key, state]) => (file ? key.startsWith(`${file}:`) : isOwnPlugin(key)) && objectOf(state).trusted_hash,
  )
  return wasTrusted ? [] : [{ detail: 'Codex skips the hooks as untrusted.', remedy: REVIEW }]
}

function untrustedProject(): SetupProblem {
  return {
    detail: 'Codex does not trust this project, so it skips its hooks.',
    remedy: 'Start Codex here, trust the project, and review the hooks under /hooks.',
  }
}

/** Asks Codex itself which hooks it sees in the project, and how it trusts each. Undefined if it cannot be asked. */
export async function listHooks({ project, env }: Places): Promise<JsonObject[] | undefined> {
  // The option `timeout` would keep this process alive for all that time where Codex is not on PATH.
  const signal = AbortSignal.timeout(TIMEOUT_MS)
  const server = spawn('codex', ['app-server'], { env, stdio: ['pipe', 'pipe', 'ignore'], signal })
  const ended = once(server, 'exit').catch(() => {})
  const lines = createInterface({ input: server.stdout })
  const send = (message: object): boolean => server.stdin.write(`${JSON.stringify(message)}\n`)
  server.stdin.on('error', () => {})
  void ended.then(() => lines.close())
  try {
    send({ id: INITIALIZE_ID, method: 'initialize', params: { clientInfo: { name: 'hardwon', version: '1' } } })
    for await (const line of lines) {
      const { id, result } = parseObject(line) ?? {}
      if (id === LIST_ID) {
        return result ? objectsOf(objectOf(result).data).flatMap(({ hooks }) => objectsOf(hooks)) : undefined
      }
      if (id !== INITIALIZE_ID) continue
      send({ method: 'initialized' })
      send({ id: LIST_ID, method: 'hooks/list', params: { cwds: [project] } })
    }
    return undefined
  } finally {
    server.stdin.end()
    server.kill()
    await ended
  }
}
