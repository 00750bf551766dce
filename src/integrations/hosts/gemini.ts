import { dirname, join } from 'node:path'
import { type JsonObject, objectOf, outputOf, stringOf, textOf } from '../fields.js'
import { geminiResult } from '../transcripts/output/gemini-cli.js'
import type { Host, Level, Moment, Obstacle, Places } from './host.js'
import { isWithin, peekSettings } from './host-settings.js'
import {
  after,
  before,
  callOf,
  commandGroup,
  HOST_TIMEOUT_S,
  hookSpecificOutput,
  prompt,
  rest,
  start,
} from './protocol.js'

const HOOK_NAME = 'hardwon'

const EVENTS = new Map<string, (payload: JsonObject) => Moment | undefined>([
  ['SessionStart', start],
  ['BeforeAgent', prompt],
  ['BeforeTool', before],
  ['AfterTool', outcome],
  ['AfterAgent', rest],
  ['SessionEnd', rest],
])

export const gemini: Host = {
  name: 'gemini',
  title: 'Gemini CLI',
  read: (payload) => EVENTS.get(payload.hook_event_name as string)?.(payload),
  answer: (speech, payload) =>
    speech.kind === 'hold' ? { decision: 'deny', reason: speech.text } : hookSpecificOutput(speech, payload),
  tidiesAt: ['rest'],
  setup: {
    programs: ['gemini'],
    folder: (level, { home, project, env }) =>
      join(level === 'user' ? env.GEMINI_CLI_HOME || home : project, '.gemini'),
    file: 'settings.json',
    content: {
      events: [...EVENTS.keys()],
      // Gemini CLI alone counts in milliseconds.
      entry: (command) => commandGroup(command, { name: HOOK_NAME, timeout: HOST_TIMEOUT_S * 1000 }),
    },
    nextStep: (level) =>
      level === 'project'
        ? "Gemini CLI runs a project's hooks only in a trusted folder, and not with --skip-trust."
        : undefined,
    async obstacles({ level }, places) {
      const { folder } = gemini.setup
      return obstacles(level, places, { user: folder('user', places), project: folder('project', places) }, HOOK_NAME)
    },
  },
}

function outcome(payload: JsonObject): Moment {
  const call = callOf(payload)
  const { llmContent, error } = objectOf(payload.tool_response)
  // The model and the transcript get the error's message in place of the content.
  const text = stringOf(objectOf(error).message ?? error) ?? (textOf(llmContent) || outputOf(llmContent))
  return after(call, geminiResult(call.tool, text, Boolean(error)))
}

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
