import { atifFormat } from './atif.js'
import { callLinesFormat } from './call-lines.js'
import { claudeCodeFormat } from './claude-code.js'
import { codexFormat } from './codex.js'
import { copilotFormat } from './copilot.js'
import type { LogFormat } from './format.js'
import { geminiCliFormat } from './gemini-cli.js'
import { langGraphFormat } from './langgraph.js'
import { langSmithFormat } from './langsmith.js'
import { messagesFormat } from './messages.js'
import { opencodeFormat } from './opencode.js'
import { otlpFormat } from './otlp.js'
import { piFormat } from './pi.js'
import { pydanticAiFormat } from './pydantic-ai.js'

/** Every format, the most distinctive first. A new one needs its own file and a line here, and nothing else. */
export const FORMATS: readonly LogFormat[] = [
  codexFormat,
  geminiCliFormat,
  copilotFormat,
  piFormat,
  opencodeFormat,
  claudeCodeFormat,
  atifFormat,
  otlpFormat,
  langSmithFormat,
  pydanticAiFormat,
  langGraphFormat,
  messagesFormat,
  callLinesFormat,
]
