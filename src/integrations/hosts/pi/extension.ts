import { askHook, type HookAnswer } from '../ask-hook.js'

// `hardwon init` copies this module's bundle into pi, which runs it in its own process.

interface ToolUse {
  toolName: string
  toolCallId: string
  input: unknown
}

interface OwnMessage {
  customType: string
  content: string
  display: boolean
}

/** The slice of pi's extension interface that is used here: each event, and what its handler may return. */
interface Events {
  session_start: [object, undefined]
  session_compact: [object, undefined]
  input: [{ text: string; source: string; streamingBehavior?: string }, undefined]
  before_agent_start: [object, { message: OwnMessage }]
  tool_execution_start: [{ toolCallId: string; args: unknown }, undefined]
  tool_execution_end: [{ toolCallId: string }, undefined]
  tool_call: [ToolUse, { block: true; reason: string }]
  tool_result: [ToolUse & { content: object[]; isError: boolean }, { content: object[] }]
  agent_before_settle: [{ outcome: string; entries: object[] }, { entries: object[]; continue: true }]
}

interface Context {
  cwd: string
  sessionManager: { getSessionId(): string; getSessionFile(): string | undefined; getEntries(): { type: string }[] }
  ui: { notify(message: string, type: 'warning'): void }
}

interface Pi {
  on<Name extends keyof Events>(
    name: Name,
    handler: (event: Events[Name][0], context: Context) => Promise<Events[Name][1] | undefined>,
  ): void
  sendMessage(message: OwnMessage, options: { triggerTurn: false }): void
}

export default function hardwon(pi: Pi): void {
  /** What the model is to be told with its next prompt. */
  const untold: (string | undefined)[] = []
  /** pi mends a call's arguments before it runs it, but logs those that the model sent. */
  const sent = new Map<string, unknown>()
  let wasContinued = false
  const tellCall = (event: string, use: ToolUse, context: Context, fields?: object): Promise<HookAnswer> => {
    const call = { tool_name: use.toolName, tool_use_id: use.toolCallId }
    return tell(event, context, { ...call, tool_input: sent.get(use.toolCallId) ?? use.input, ...fields })
  }

  pi.on('session_start', async (_event, context): Promise<undefined> => {
    const isNew = !context.sessionManager.getEntries().some(({ type }) => type === 'message')
    if (isNew) untold.push((await tell('start', context)).context)
  })
  pi.on('session_compact', async (_event, context): Promise<undefined> => {
    untold.push((await tell('start', context, { source: 'compact' })).context)
  })
  pi.on('input', async ({ text, source, streamingBehavior }, context): Promise<undefined> => {
    wasContinued = false
    const { context: recalled } = await tell('prompt', context, { prompt: text, source })
    // A prompt that is typed while the agent works has no `before_agent_start`.
    if (recalled && streamingBehavior) pi.sendMessage(hiddenMessage(recalled), { triggerTurn: false })
    else untold.push(recalled)
  })
  pi.on('before_agent_start', async () => {
    const content = untold.splice(0).filter(Boolean).join('\n\n')
    return content ? { message: hiddenMessage(content) } : undefined
  })
  pi.on('tool_execution_start', async ({ toolCallId, args }) => void sent.set(toolCallId, args))
  pi.on('tool_execution_end', async ({ toolCallId }) => void sent.delete(toolCallId))
  pi.on('tool_call', async (use, context) => {
    const { hold } = await tellCall('before', use, context)
    return hold ? { block: true, reason: hold } : undefined
  })
  pi.on('tool_result', async (use, context) => {
    const { context: text } = await tellCall('after', use, context, { output: use.content, is_error: use.isError })
    return text ? { content: [...use.content, { type: 'text', text }] } : undefined
  })
  pi.on('agent_before_settle', async ({ outcome, entries }, context) => {
    if (outcome !== 'completed') return undefined
    const { hold } = await tell('stop', context, { stop_hook_active: wasContinued })
    if (!hold) return undefined
    wasContinued = true
    const reason = { type: 'custom_message', customType: 'hardwon', content: hold, display: true }
    return { entries: [...entries, reason], continue: true }
  })
}

function hiddenMessage(content: string): OwnMessage {
  return { customType: 'hardwon', content, display: false }
}

async function tell(event: string, { cwd, sessionManager, ui }: Context, fields?: object): Promise<HookAnswer> {
  const session = { session_id: sessionManager.getSessionId(), transcript_path: sessionManager.getSessionFile() }
  const answer = await askHook({ hook_event_name: event, ...session, cwd, ...fields })
  if (answer.warning) ui.notify(answer.warning, 'warning')
  return answer
}
