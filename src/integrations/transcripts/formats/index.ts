import { atifFormat } from './atif.js'
import { callLinesFormat } from './call-lines.js'
import { claudeCodeFormat } from './claude-code.js'
import { codexFormat } from './codex.js'
import type { LogFormat } from './format.js'
import { geminiCliFormat } from './gemini-cli.js'
import { messagesFormat } from './messages.js'

/** Every format, the most distinctive first. A new one needs its own file and a line here, and nothing else. */
export const FORMATS: readonly LogFormat[] = [
  codexFormat,
  geminiCliFormat,
  claudeCodeFormat,
  atifFormat,
  messagesFormat,
  callLinesFormat,
]
