// Mastra takes tools in the AI SDK's shape, but calls them in its own way.

import { digest } from '../../events/digest.js'
import { isRecord } from '../../events/json.js'

/** What Mastra tells a tool about an agent's call. */
interface MastraCall {
  toolCallId?: string
  threadId?: string
  /** The run's input only. The run's earlier tool calls are not in it. */
  messages?: unknown
  getMessages?(): { id?: string; threadId?: string }[]
}

const TOOL_MARKER = Symbol.for('mastra.core.tool.Tool')

/** Whether `createTool` made the tool. */
export function isMastraTool(tool: object): boolean {
  return TOOL_MARKER in tool
}

/** The call, if Mastra makes it. Its own tools get the details under `agent`, and AI SDK tools get them directly. */
export function mastraCall(context: unknown): MastraCall | undefined {
  if (!isRecord(context) || !('tracingContext' in context)) return undefined
  return isRecord(context.agent) ? context.agent : context
}

/** Before version 1, Mastra gave its own tools their arguments as `context`, beside the application's state. */
export function mastraArguments(input: unknown): unknown {
  return isRecord(input) && 'runtimeContext' in input && 'context' in input ? input.context : input
}

/** The thread, else the id of the run's first message, else the run's input. */
export function mastraSession(call: MastraCall): string | undefined {
  const first = call.getMessages?.()[0]
  return call.threadId || first?.threadId || first?.id || (call.messages ? digest(call.messages) : undefined)
}
