import { McpServer } from '@modelcontextprotocol/server'
import { InputError } from '../../events/errors.js'
import { isPinned, MCP_SOURCE } from '../../ledger/trust/vector.js'
import type { Memory } from '../../memory/memory.js'
import { version } from '../../memory/version.js'
import { connectionSession } from './session.js'
import { registerFailureTools, registerKnowledgeTools } from './tools.js'

export interface McpServerOptions {
  /** Whose claims the agent's reports and proposals are. By default `mcp`. It replaces the memory's own source. */
  source?: string
  /** By default one for this server, renewed after a long pause. Give it where each request makes a new server. */
  session?: string
  /** The folder that the agent works in, for relative paths. */
  cwd?: string
  /** Where the agent's calls run, if not on the machine that holds the store. */
  machine?: string
}

const INSTRUCTIONS =
  'Hardwon remembers what earlier sessions learned in this project. Before a task, `recall` what the user has said ' +
  'about it. Before a slow or unfamiliar call, `check` it. When a call fails, `record` it, and then the call that ' +
  'worked. When the user corrects you or states a lasting rule, `propose` it. `why` shows the evidence behind any id.'

/** An MCP server over a memory, for any transport. No tool reviews, forgets, or names a source or a scope. */
export function createMcpServer(memory: Memory, options: McpServerOptions = {}): McpServer {
  const { source = MCP_SOURCE, session, cwd, machine } = options
  if (isPinned(source)) throw new InputError(`An agent cannot report as ${source}, which is always trusted.`)
  const agentMemory = memory.with({ source, cwd })
  const sessionNow = session === undefined ? connectionSession() : (): string => session

  const server = new McpServer({ name: 'hardwon', version: version() }, { instructions: INSTRUCTIONS })
  registerFailureTools(server, agentMemory, () => ({ session: sessionNow(), cwd, machine }))
  registerKnowledgeTools(server, agentMemory, sessionNow)
  return server
}
