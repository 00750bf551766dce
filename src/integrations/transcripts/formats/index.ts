import { atif } from './atif.js'
import { callLines } from './call-lines.js'
import { claudeCode } from './claude-code.js'
import { codex } from './codex.js'
import type { Format } from './format.js'
import { geminiCli } from './gemini-cli.js'
import { messages } from './messages.js'

/** Every format, the most distinctive first. */
export const FORMATS: readonly Format[] = [codex, geminiCli, claudeCode, atif, messages, callLines]
