import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type JsonObject, objectOf, outputOf, stringOf, textOf } from '../fields.js'
import { geminiResult } from '../transcripts/output/gemini-cli.js'
import { isStopReason, replyTime, typedPrompts } from '../transcripts/output/gemini-stop-reasons.js'
import { noOutcome } from '../transcripts/output/result.js'
import type { HookEvent, Host, InstalledHooks, SetupProblem } from './host.js'
import { isWithin } from './host-settings.js'
import { findInTail } from './log-tail.js'
import {
  afterEvent,
  beforeEvent,
  callInPayload,
  commandGroup,
  compactionEvent,
  HOST_TIMEOUT_S,
  hookSpecificOutput,
  promptEvent,
  startEvent,
  stopEvent,
  turnEndEvent,
} from './protocol.js'

const HOOK_NAME = 'hardwon'
/** The trigger of a compression that the user asked for. */
const MANUAL = 'manual'
const NO_REPLY = '[no response text]'

export const geminiHost: Host = {
  name: 'gemini',
  title: 'Gemini CLI',
  events: {
    SessionStart: startEvent,
    BeforeAgent: beforeAgent,
    BeforeTool: beforeEvent,
    AfterTool: afterTool,
    AfterAgent: afterAgent,
    // With the trigger `auto` it fires before every request to the model, whether or not anything is compressed.
    PreCompress: (payload) => (payload.trigger === MANUAL ? compactionEvent(payload) : undefined),
    SessionEnd: turnEndEvent,
  },
  answer: (response, payload) =>
    response.kind === 'hold' ? { decision: 'deny', reason: response.text } : hookSpecificOutput(response, payload),
  tidiesAt: ['turnEnd'],
  setup: {
    programs: ['gemini'],
    folder: (level, { home, project, env }) =>
      join(level === 'user' ? env.GEMINI_CLI_HOME || home : project, '.gemini'),
    projectVariable: 'GEMINI_PROJECT_DIR',
    file: 'settings.json',
    // It also reads `.gemini/skills`, but would then find a second copy here wherever Codex is set up.
    skillsFolder: (level, { home, project, env }) =>
      join(level === 'user' ? env.GEMINI_CLI_HOME || home : project, '.agents', 'skills'),
    content: {
      entry: (command, event) => ({
        ...(event === 'PreCompress' && { matcher: MANUAL }),
        // Gemini CLI alone counts in milliseconds.
        ...commandGroup(command, { name: HOOK_NAME, timeout: HOST_TIMEOUT_S * 1000 }),
      }),
    },
    nextStep: (level) =>
      level === 'project'
        ? "Gemini CLI runs a project's hooks only in a trusted folder, and not with --skip-trust."
        : undefined,
    hasPlugin: (folder) => existsSync(join(folder, 'extensions', HOOK_NAME)),
    findProblems,
  },
}

function beforeAgent(payload: JsonObject): HookEvent | undefined {
  const log = stringOf(payload.transcript_path)
  const last = findInTail(log, 'gemini', (record) => (record.type === 'gemini' ? record : undefined))
  const message = { session: stringOf(payload.session_id), at: stringOf(payload.timestamp) }
  const isReason = log && last && isStopReason(message, replyTime(last), typedPrompts(log))
  return isReason ? undefined : promptEvent(payload)
}

function afterTool(payload: JsonObject): HookEvent {
  const call = callInPayload(payload)
  const { llmContent, error } = objectOf(payload.tool_response)
  if (llmContent == null && !error) return afterEvent(call, noOutcome())
  // The model and the transcript get the error's message in place of the content.
  const text = stringOf(objectOf(error).message ?? error) ?? (textOf(llmContent) || outputOf(llmContent))
  return afterEvent(call, geminiResult(call.tool, text, Boolean(error)))
}

function afterAgent(payload: JsonObject): HookEvent {
  const reply = stringOf(payload.prompt_response)
  return stopEvent(payload, { reply: reply === NO_REPLY ? undefined : reply })
}

/** Checks Gemini CLI's switches for hooks, and its trust in the project's folder. */
function findProblems(installed: InstalledHooks): SetupProblem[] {
  const { level, folders, readSettings } = installed
  const found: SetupProblem[] = []
  const files = [...new Set([folders.project, folders.user])].map((folder) => join(folder, 'settings.json'))
  const switchesIn = (file: string): Record<string, unknown> => objectOf(readSettings(file).hooksConfig)
  const deciding = files.find((file) => 'enabled' in switchesIn(file))
  if (deciding && switchesIn(deciding).enabled === false)
    found.push({ detail: 'Hooks are switched off.', remedy: `Set hooksConfig.enabled to true in ${deciding}.` })
  for (const file of files.filter((each) => [switchesIn(each).disabled].flat().includes(HOOK_NAME)))
    found.push({
      detail: 'The hooks are disabled.',
      remedy: `Remove "${HOOK_NAME}" from hooksConfig.disabled in ${file}.`,
    })
  if (level === 'project' && !isTrusted(installed)) {
    found.push({
      detail: 'Gemini CLI does not trust this folder, so it skips its hooks.',
      remedy: 'Start Gemini CLI here and trust the folder.',
    })
  }
  return found
}

function isTrusted({ places: { project, env }, folders, readSettings }: InstalledHooks): boolean {
  if (env.GEMINI_CLI_TRUST_WORKSPACE === 'true') return true
  const { security } = readSettings(join(folders.user, 'settings.json'))
  if (objectOf(objectOf(security).folderTrust).enabled === false) return true
  const rules = readSettings(env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(folders.user, 'trustedFolders.json'))
  const [nearest] = Object.entries(rules)
    .filter(([folder, trust]) => isWithin(project, trust === 'TRUST_PARENT' ? dirname(folder) : folder))
    .sort(([a], [b]) => b.length - a.length)
  return nearest !== undefined && nearest[1] !== 'DO_NOT_TRUST'
}
