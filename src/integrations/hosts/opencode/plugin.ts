import { askHook, type HookAnswer } from '../ask-hook.js'
import type { Client, Hooks, Message, PluginInput, ToolUse } from './plugin-interface.js'

// `hardwon init` copies this module's bundle into OpenCode, which runs it under Bun and takes every export for a plugin.

interface Session {
  /** The user's session, if this is a subagent's. Its work counts for that one. */
  main: Promise<string | undefined>
  brief?: Promise<string | undefined>
  /** The latest prompt. A turn that is made to go on keeps its agent and its model. */
  prompt?: Message
  /** The agent's latest words, until the user answers them. */
  reply?: string
  /** The agent's last message ended of itself, and not by an interruption or an error. */
  hasEnded?: boolean
  /** The reason with which this turn was made to go on. */
  reason?: string
}

/** Long enough to read a cause and its remedy. */
const TOAST_MS = 20_000
/** `opencode run` exits as soon as its session is idle, so there a turn cannot be made to go on. */
const EXITS_WHEN_IDLE = process.argv.includes('run')

export async function Hardwon({ directory, client }: PluginInput): Promise<Hooks> {
  const sessions = new Map<string, Session>()
  /** OpenCode does not wait for the handling of an event, so the next check does. */
  let reported: Promise<unknown> = Promise.resolve()

  const sessionOf = (id: string, parent?: string): Session => {
    const mainOf = async (above?: string): Promise<string | undefined> =>
      above && ((await sessionOf(above).main) ?? above)
    const session = sessions.get(id) ?? { main: parent ? mainOf(parent) : findParent(client, id).then(mainOf) }
    sessions.set(id, session)
    return session
  }
  const tell = async (event: string, id: string, fields?: object): Promise<HookAnswer> => {
    const main = await sessionOf(id).main
    const who = { session_id: main ?? id, agent_id: main && id }
    const answer = await askHook({ hook_event_name: event, ...who, cwd: directory, ...fields })
    const { warning: message } = answer
    if (message) client?.tui.showToast({ body: { message, variant: 'warning', duration: TOAST_MS } }).catch(() => {})
    return answer
  }
  const tellCall = (event: string, use: ToolUse, fields?: object): Promise<HookAnswer> =>
    tell(event, use.sessionID, { tool_name: use.tool, tool_input: use.args, tool_use_id: use.callID, ...fields })

  const onIdle = async (id: string): Promise<void> => {
    const session = sessionOf(id)
    const { prompt, hasEnded, reason } = session
    session.hasEnded = false
    if (!hasEnded || EXITS_WHEN_IDLE || (await session.main)) return
    await reported
    const { hold } = await tell('stop', id, { stop_hook_active: reason !== undefined })
    // The user may have gone on meanwhile.
    if (!hold || session.prompt !== prompt) return
    session.reason = hold
    const body = { agent: prompt?.agent, model: prompt?.model, variant: prompt?.model?.variant }
    await client?.session.promptAsync({ path: { id }, body: { ...body, parts: [{ type: 'text', text: hold }] } })
  }

  return {
    async 'tool.execute.before'(use, { args }) {
      await reported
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
    async 'chat.message'({ sessionID }, { message, parts = [] }) {
      const session = sessionOf(sessionID)
      const typed = parts.filter(({ type, synthetic }) => type === 'text' && !synthetic)
      const prompt = typed.map(({ text }) => text).join('\n')
      const { reply, reason } = session
      Object.assign(session, { prompt: message, reply: undefined, reason: prompt === reason ? reason : undefined })
      session.brief ??= tell('start', sessionID).then(({ context }) => context)
      await session.brief
      const { context: text } = await tell('prompt', sessionID, { prompt, reply })
      // In the system message it would spoil the model's prompt cache at every turn.
      const last = typed.at(-1)
      if (text && last) parts.push({ ...last, id: `${last.id}h`, text, synthetic: true })
    },
    async 'experimental.chat.system.transform'({ sessionID = '' }, { system }) {
      const brief = await sessions.get(sessionID)?.brief
      // Each entry is sent as a message of its own, and strict servers refuse a second one.
      if (brief) system.push([...system.splice(-1), brief].join('\n\n'))
    },
    async 'experimental.text.complete'({ sessionID }, { text }) {
      const session = sessionOf(sessionID)
      if (!(await session.main)) session.reply = text
    },
    async event({ event: { type, properties: { info, part, sessionID = '' } = {} } }) {
      if (type === 'session.created' && info) sessionOf(info.id, info.parentID)
      if (type === 'session.deleted' && info) sessions.delete(info.id)
      if (type === 'session.compacted' && !(await sessionOf(sessionID).main)) await tell('compacted', sessionID)
      if (type === 'session.idle') await onIdle(sessionID).catch(() => {})
      if (type === 'message.updated' && info?.role === 'assistant' && info.sessionID)
        sessionOf(info.sessionID).hasEnded = info.finish === 'stop' && !info.error && !info.summary
      // The after hook is not called for a tool that throws.
      if (type !== 'message.part.updated' || part?.type !== 'tool' || part.state?.status !== 'error') return
      const { input: args, error: output } = part.state
      reported = reported.then(() => tellCall('after', { ...part, args }, { output, is_error: true }))
      await reported
    },
  }
}

/** A subagent's session may have begun before this process did. */
async function findParent(client: Client | undefined, id: string): Promise<string | undefined> {
  try {
    return (await client?.session.get({ path: { id } }))?.data?.parentID
  } catch {
    return undefined
  }
}
