import type { Result } from '../../../events/call.js'
import type { CallEntry } from '../../../events/log-entry.js'
import { parseArguments } from '../json/parse.js'
import { integerOf, type JsonObject, keywordOf, nameOf, objectOf, outputOf, stringOf } from '../json/values.js'
import { codexFrame, codexResult } from '../output/codex.js'
import { workingFolder } from '../output/folder.js'
import { inferResult } from '../output/infer.js'
import { flagOf } from '../output/outcome.js'
import { declined, exited, flagged, noOutcome } from '../output/result.js'
import type { Log } from '../reading/log.js'
import type { OpenCall } from '../reading/waiting.js'
import { codexToolUse, commandUse, runsCommands, soleUse, type ToolUse } from './codex-tools.js'

/** When and in which session a record was written. */
export interface Moment {
  session: string
  at?: string
}

/** A server that is polled for hours prints without end; its last words say how it ended. */
const RUNNING_OUTPUT_CHARS = 100_000

/** Reads a call as the model made it. */
export function readCall(item: JsonObject, moment: Moment, log: Log): void {
  const id = nameOf(item.call_id ?? item.id)
  const name = keywordOf(item.type) === 'local_shell_call' ? 'local_shell' : stringOf(item.name)
  if (!id || !name) return
  const sent = keywordOf(item.type) === 'custom_tool_call' ? item.input : parseArguments(item.arguments ?? item.action)
  const { workdir, working_directory } = objectOf(sent)
  const server = stringOf(item.namespace)
  const tool = server?.startsWith('mcp__') ? `${server.replace(/__$/, '')}__${name}` : name
  const use = codexToolUse(tool, sent)
  // An input that is kept as it was sent still names its folder, which must not be entered twice.
  const folder = use.input === sent ? undefined : (workdir ?? working_directory)
  const call = callOf(use, id, folder, moment, log)
  log.open(call, log.sight(call, moment.at))
}

/** Reads what the model was told about a call. */
export function readOutput(item: JsonObject, { session }: Moment, log: Log): void {
  const open = log.waiting.withId(nameOf(item.call_id ?? item.id), session)
  if (!open) return
  const text = outputOf(objectOf(item.output).content ?? item.output)
  const frame = codexFrame(text)
  if (open.call.tool === 'exec') closeScript(open, text, log)
  else if (open.call.tool === 'write_stdin' && frame) closePoll(open, text, log)
  else if (frame?.process) open.running = { process: frame.process, result: noOutcome(frame.output) }
  else {
    log.isNew(session, open.call.id, open.call.input)
    log.close(open, codexResult(text) ?? inferResult(frame?.output ?? text))
  }
}

/** Reads the host's own record of a command, a patch or an MCP call. A script's inner calls show only here. */
export function readExecution(item: JsonObject, moment: Moment, log: Log): void {
  const id = nameOf(item.id ?? item.call_id)
  if (!id || item.source === 'user_shell') return
  const open = log.waiting.withId(id, moment.session)
  const script = open ? undefined : log.waiting.find(({ call }) => call.tool === 'exec')
  const use = open?.call ?? executedUse(item, script)
  const result = executionResult(item)
  if (!use || !result) return
  const isNew = log.isNew(moment.session, id, use.input)
  if (script) script.wraps = true
  if (open) log.close(open, result)
  else if (isNew) log.call(callOf(use, id, item.cwd, moment, log), result, 0)
}

function callOf({ tool, input }: ToolUse, id: string, folder: unknown, moment: Moment, log: Log): CallEntry['call'] {
  return { tool, input, id, ...moment, agent: log.context.agent, cwd: workingFolder(folder, log.context.cwd) }
}

function executedUse(item: JsonObject, script: OpenCall | undefined): ToolUse | undefined {
  if (keywordOf(item.type) === 'mcptoolcall')
    return { tool: `mcp__${nameOf(item.server)}__${nameOf(item.tool)}`, input: item.arguments ?? {} }
  if (keywordOf(item.type) !== 'filechange') return commandUse(item.command)
  if (!script || script.patched) return undefined
  script.patched = true
  const sole = soleUse(script.call.input)
  return sole?.tool === 'apply_patch' ? sole : undefined
}

function executionResult(item: JsonObject): Result | undefined {
  const { content, isError } = objectOf(item.result)
  const printed = [item.stdout, item.stderr, objectOf(item.error).message, outputOf(content)].filter(stringOf)
  const output = stringOf(item.aggregated_output) ?? printed.join('\n')
  if (keywordOf(item.status) === 'declined') return declined(output)
  const exitCode = integerOf(item.exit_code)
  if (exitCode !== undefined) return { ...exited(exitCode, output), durationMs: durationOf(item.duration) }
  if (keywordOf(item.status) !== 'completed' && keywordOf(item.status) !== 'failed') return undefined
  return flagged(keywordOf(item.status) === 'completed' && !flagOf(isError), output)
}

function durationOf(duration: unknown): number | undefined {
  const { secs, nanos } = objectOf(duration)
  return typeof secs === 'number' && typeof nanos === 'number' ? Math.round(secs * 1e3 + nanos / 1e6) : undefined
}

/** The poll itself succeeded. What it saw, the exit included, belongs to the command that it polled. */
function closePoll(poll: OpenCall, text: string, log: Log): void {
  const process = nameOf(objectOf(poll.call.input).session_id)
  const command = log.waiting.find(({ running }) => running !== undefined && running.process === process)
  const frame = codexFrame(text)
  if (command?.running && frame) {
    const output = `${command.running.result.output}${frame.output}`.slice(-RUNNING_OUTPUT_CHARS)
    const interrupted = objectOf(poll.call.input).chars === '\u0003'
    if (frame.exitCode === undefined) command.running.result = noOutcome(output)
    else {
      log.isNew(command.call.session, command.call.id, command.call.input)
      log.close(command, interrupted ? declined(output) : exited(frame.exitCode, output))
    }
  }
  log.close(poll, flagged(true, ''))
}

/** A script counts only for what its inner calls do not already tell. */
function closeScript(script: OpenCall, text: string, log: Log): void {
  const printed = codexFrame(text)?.output.trim() ?? text
  const failure = codexResult(text)
  if (script.wraps && !failure) {
    log.waiting.remove(script)
    return
  }
  const sole = script.wraps ? undefined : soleUse(script.call.input)
  const inner = failure ?? codexResult(printed)
  if (sole && inner && !inner.inferred) {
    script.call = { ...script.call, ...sole }
    log.close(script, inner)
  } else if (failure) log.close(script, failure)
  // Its commands left no record: they may have been denied, or have failed, and the script caught that.
  else log.close(script, runsCommands(script.call.input) ? noOutcome(printed) : flagged(true, printed))
}
