import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import type { Cursor } from '../../src/integrations/transcripts/cursor.js'
import { type EntryBatch, type LogSource, readLog } from '../../src/integrations/transcripts/read.js'

/** A folder, removed after the test, that holds the given files. */
export function folderWith(files: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(tmpdir(), 'hardwon logs 日志-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
  return folder
}

export const saved = (content: string | Buffer) => join(folderWith({ 'log.jsonl': content }), 'log.jsonl')

export const jsonl = (records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('')

export async function* chunked(content: string | Buffer, size = 65_536) {
  const bytes = Buffer.from(content)
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size)
}

/** All that a log holds. Cursors go through JSON, as they do when they are stored. */
export async function readAll(source: LogSource | string, resume?: Cursor) {
  const batches: EntryBatch[] = []
  const log = typeof source === 'string' ? { file: source } : source
  for await (const batch of readLog({ ...log, resume: resume && JSON.parse(JSON.stringify(resume)) }))
    batches.push(batch)
  const entries = batches.flatMap((batch) => batch.entries)
  return {
    batches,
    entries,
    format: batches[0]?.format,
    cursor: batches.at(-1)?.cursor,
    problems: batches.flatMap((batch) => batch.problems),
    calls: entries.filter((entry) => entry.type === 'call'),
    turns: entries.filter((entry) => entry.type === 'turn'),
    said: entries.flatMap((entry) => (entry.type === 'turn' ? [`${entry.turn.role}: ${entry.turn.text}`] : [])),
  }
}

export const readContent = (content: string | Buffer, chunkSize?: number) =>
  readAll({ file: 'log', stream: chunked(content, chunkSize) })

export const readRecords = (records: unknown[]) => readContent(jsonl(records))

let serial = 0
const envelope = () => ({ sessionId: 's1', cwd: '/app', uuid: `u${serial++}`, timestamp: '2026-03-01T10:00:00.000Z' })

/** Records as Claude Code writes them. */
export const claude = {
  user: (content: unknown, extra = {}) => ({
    ...envelope(),
    type: 'user',
    message: { role: 'user', content },
    ...extra,
  }),
  assistant: (content: unknown, extra = {}) => ({
    ...envelope(),
    type: 'assistant',
    message: { role: 'assistant', content },
    ...extra,
  }),
  call: (id: string, command: string, extra = {}) =>
    claude.assistant([{ type: 'tool_use', id, name: 'Bash', input: { command } }], extra),
  result: (id: string, content: string, is_error = false, extra = {}) =>
    claude.user([{ type: 'tool_result', tool_use_id: id, content, is_error }], extra),
  /** A subagent's record, as its parent's log carries it. */
  progress: ({ sessionId, cwd, ...message }: Record<string, unknown>, extra = {}) => ({
    ...envelope(),
    type: 'progress',
    parentToolUseID: 'task',
    data: { type: 'agent_progress', agentId: 'scout', prompt: 'Search', message },
    ...extra,
  }),
}

const rollout = (type: string, payload: object) => ({
  timestamp: new Date(1.77e12 + serial++).toISOString(),
  type,
  payload,
})

/** Records as Codex writes them. */
export const codex = {
  header: (extra = {}) => rollout('session_meta', { id: 's1', cwd: '/app', ...extra }),
  item: (payload: object) => rollout('response_item', payload),
  event: (payload: object) => rollout('event_msg', payload),
  call: (call_id: string, name: string, sent: object) =>
    codex.item({ type: 'function_call', call_id, name, arguments: JSON.stringify(sent) }),
  output: (call_id: string, output: unknown) => codex.item({ type: 'function_call_output', call_id, output }),
  chunk: (call_id: string, status: string, output: string) =>
    codex.output(call_id, `Chunk ID: 1f\nWall time: 0.1 seconds\nProcess ${status}\nOutput:\n${output}`),
  executed: (id: string, command: string, exit_code: number, aggregated_output: string) =>
    codex.event({
      type: 'item_completed',
      item: {
        type: 'CommandExecution',
        id,
        command: ['/bin/zsh', '-lc', command],
        cwd: 'file:///app/my%20lib',
        exit_code,
        aggregated_output,
      },
    }),
}

/** Messages of OpenAI's chat API. */
export const chat = {
  call: (id: string, sent: string) => ({
    role: 'assistant',
    content: null,
    tool_calls: [{ id, type: 'function', function: { name: 'run', arguments: sent } }],
  }),
  result: (id: string, content: string) => ({ role: 'tool', tool_call_id: id, content }),
}
