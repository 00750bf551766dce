import { claudeCode } from './claude-code.js'
import { codex } from './codex/index.js'
import { cursor } from './cursor.js'
import { gemini } from './gemini.js'
import type { Host } from './host.js'
import { opencode } from './opencode/index.js'

/** Every host. A new one is a file or folder beside this one, and a line here. */
export const HOSTS: readonly Host[] = [claudeCode, codex, gemini, cursor, opencode]
