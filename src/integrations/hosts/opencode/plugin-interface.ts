// The slice of OpenCode's plugin interface that Hardwon's plugin uses.

export interface PluginInput {
  directory: string
  client?: Client
}

export interface Client {
  tui: { showToast(toast: { body: { message: string; variant: 'warning'; duration: number } }): Promise<unknown> }
  session: {
    get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }>
    promptAsync(request: { path: { id: string }; body: object }): Promise<unknown>
  }
}

export interface Hooks {
  'tool.execute.before'(use: ToolUse, output: { args: unknown }): Promise<void>
  'tool.execute.after'(use: ToolUse, output?: ToolOutput): Promise<void>
  'chat.message'(input: { sessionID: string }, output: { message?: Message; parts?: TextPart[] }): Promise<void>
  'experimental.chat.system.transform'(input: { sessionID?: string }, output: { system: string[] }): Promise<void>
  'experimental.text.complete'(input: { sessionID: string }, output: { text: string }): Promise<void>
  event(input: { event: { type: string; properties?: EventProperties } }): Promise<void>
}

export interface ToolUse {
  tool: string
  sessionID: string
  callID: string
  args?: unknown
}

export interface Message {
  agent?: string
  model?: { variant?: string }
}

/** A built-in tool's result has `output`; an MCP tool's has `content`. */
interface ToolOutput {
  output?: string
  metadata?: { exit?: number | null }
  content?: object[]
  isError?: boolean
}

interface TextPart {
  type: string
  id?: string
  text?: string
  /** The model is shown it, and the user is not. */
  synthetic?: boolean
}

interface EventProperties {
  sessionID?: string
  part?: ToolUse & { type: string; state?: { status: string; input?: unknown; error?: string } }
  /** A session or a message. */
  info?: {
    id: string
    parentID?: string
    sessionID?: string
    role?: string
    finish?: string
    error?: unknown
    summary?: unknown
  }
}
