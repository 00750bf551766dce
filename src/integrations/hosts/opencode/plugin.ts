import { exec } from 'node:child_process'

// `hardwon init` copies this file alone into OpenCode, which runs it under Bun and takes every export for a plugin.
// So it imports nothing of Hardwon's, and talks to the same hook program as the other hosts.

const COMMAND = 'hardwon hook opencode'
const TIMEOUT_MS = 10_000
/** Long enough to read a cause and its remedy. */
const TOAST_MS = 20_000

interface ToolUse {
  tool: string
  sessionID: string
  callID: string
  args?: unknown
}

/** A built-in tool's result has `output`; an MCP tool's has `content`. */
interface ToolOutput {
  output?: string
  metadata?: { exit?: number | null }
  content?: object[]
  isError?: boolean
}

interface Part extends Partial<ToolUse> {
  type: string
  text?: string
  synthetic?: boolean
  state?: { status: string; input?: unknown; error?: string }
}

/** The slice of OpenCode's plugin interface that is used here. */
interface Hooks {
  'tool.execute.before'(use: ToolUse, output: { args: unknown }): Promise<void>
  'tool.execute.after'(use: ToolUse, output?: ToolOutput): Promise<void>
  'chat.message'(input: { sessionID: string }, output: { parts?: Part[] }): Promise<void>
  'experimental.chat.system.transform'(input: { sessionID?: string }, output: { system: string[] }): Promise<void>
  'experimental.text.complete'(input: { sessionID: string }, output: { text: string }): Promise<void>
  event(input: { event: { type: string; properties?: EventProperties } }): Promise<void>
}

interface EventProperties {
  part?: Part
  info?: { id: string; parentID?: string }
  sessionID?: string
}

interface PluginInput {
  directory: string
  client?: {
    tui: { showToast(toast: { body: { message: string; variant: 'warning'; duration: number } }): Promise<unknown> }
  }
}

type Answer = { hold?: string; context?: string; warning?: string }

export async function Hardwon({ directory, client }: PluginInput): Promise<Hooks> {
  const sessions = new Map<string, { brief?: string; forPrompt?: string }>()
  /** The agent's latest words in each session, until the user answers them. */
  const replies = new Map<string, string>()
  /** A subagent has a session of its own, but its work counts for the user's. */
  const mainSessions = new Map<string | undefined, string>()
  const warn = async (message: string): Promise<unknown> =>
    client?.tui.showToast({ body: { message, variant: 'warning', duration: TOAST_MS } })
  const tell = async (event: string, session: string | undefined, fields?: object): Promise<Answer> => {
    const main = mainSessions.get(session)
    const who = { session_id: main ?? session, agent_id: main && session }
    const answer = await ask({ hook_event_name: event, ...who, cwd: directory, ...fields })
    if (answer.warning) warn(answer.warning).catch(() => {})
    return answer
  }
  const tellCall = (event: string, use: Partial<ToolUse>, fields?: object): Promise<Answer> =>
    tell(event, use.sessionID, { tool_name: use.tool, tool_input: use.args, tool_use_id: use.callID, ...fields })

  return {
    async 'tool.execute.before'(use, { args }) {
      const { hold } = await tellCall('before', { ...use, args })
      if (hold) throw new Error(hold)
    },
    async 'tool.execute.after'(use, result = {}) {
      const { output, content, metadata, isError } = result
      const fields = { output: output ?? content, exit_code: metadata?.exit, is_error: isError }
      const { context } = await tellCall('after', use, fields)
      if (context && typeof output === 'string') result.output = `${output}\n\n${context}`
      else if (context) content?.push({ type: 'text', text: context })
    },
    async 'chat.message'({ sessionID }, { parts = [] }) {
      const prompt = parts.flatMap(({ type, text, synthetic }) => (type === 'text' && !synthetic ? [text] : []))
      const { brief } = sessions.get(sessionID) ?? { brief: (await tell('start', sessionID)).context }
      const { context } = await tell('prompt', sessionID, { prompt: prompt.join('\n'), reply: replies.get(sessionID) })
      replies.delete(sessionID)
      sessions.set(sessionID, { brief, forPrompt: context })
    },
    async 'experimental.chat.system.transform'({ sessionID = '' }, { system }) {
      for (const text of Object.values(sessions.get(sessionID) ?? {})) if (text) system.push(text)
    },
    async 'experimental.text.complete'({ sessionID }, { text }) {
      if (!mainSessions.has(sessionID)) replies.set(sessionID, text)
    },
    async event({ event: { type, properties } }) {
      const { id = '', parentID } = properties?.info ?? {}
      if (type === 'session.created' && parentID) mainSessions.set(id, mainSessions.get(parentID) ?? parentID)
      if (type === 'session.deleted') for (const known of [sessions, replies, mainSessions]) known.delete(id)
      if (type === 'session.compacted' && !mainSessions.has(properties?.sessionID))
        await tell('compacted', properties?.sessionID)
      // The after hook is not called for a tool that throws.
      const part = type === 'message.part.updated' ? properties?.part : undefined
      if (part?.type !== 'tool' || part.state?.status !== 'error') return
      await tellCall('after', { ...part, args: part.state.input }, { output: part.state.error, is_error: true })
    },
  }
}

/** Never rejects: in OpenCode any throw blocks the call. */
async function ask(payload: object): Promise<Answer> {
  try {
    const input = JSON.stringify(payload)
    const output = await new Promise<string>((resolve) => {
      const child = exec(COMMAND, { timeout: TIMEOUT_MS, windowsHide: true }, (_error, stdout) => resolve(stdout))
      child.stdin?.on('error', () => {}).end(input)
    })
    return JSON.parse(output) ?? {}
  } catch {
    return {}
  }
}
