import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { writeTree } from './checkout.js'
import { claude, jsonl } from './logs.js'
import { scratch } from './memory.js'

export const onDay = (day: number, seconds = 0) => new Date(Date.UTC(2026, 2, day, 12, 0, seconds)).toISOString()

/** A real repository, whose commits are made at noon on a day of March 2026. */
export function repository(top = join(scratch(), 'shop')) {
  const git = (day: number, ...args: string[]) => {
    const env = { PATH: process.env.PATH, HOME: top, GIT_AUTHOR_DATE: onDay(day), GIT_COMMITTER_DATE: onDay(day) }
    execFileSync('git', ['-c', 'user.name=dev', '-c', 'user.email=dev@example.com', ...args], { cwd: top, env })
  }
  writeTree(top, { 'README.md': '' })
  git(1, 'init', '-q', '-b', 'main')
  const commit = (day: number, files: Record<string, string>) => {
    writeTree(top, files)
    git(day, 'add', '-A')
    git(day, 'commit', '-qm', 'Change')
  }
  return { top, git, commit }
}

/** A command that succeeds, or one of the other things that happen in a session. */
export type Happening =
  string | { fail: string } | { edit: string; text?: string } | { user: string } | { reply: string }

/** A session as Claude Code logs it, with ten seconds between happenings. */
export function sessionLog(cwd: string, sessionId: string, day: number, happenings: Happening[], extra = {}) {
  return jsonl(
    happenings.flatMap((each, at) => {
      const envelope = { cwd, sessionId, timestamp: onDay(day, 10 * (at + 1)), ...extra }
      if (typeof each === 'object' && 'user' in each) return claude.user(each.user, envelope)
      if (typeof each === 'object' && 'reply' in each)
        return claude.assistant([{ type: 'text', text: each.reply }], envelope)
      const id = `toolu_${Buffer.from(JSON.stringify([sessionId, at, extra])).toString('hex')}`
      const { tool: name, input, ok } = callOf(cwd, each)
      return [
        claude.assistant([{ type: 'tool_use', id, name, input }], envelope),
        claude.result(id, ok ? '' : 'Exit code 1', !ok, envelope),
      ]
    }),
  )
}

export function callOf(cwd: string, call: Exclude<Happening, { user: string } | { reply: string }>) {
  if (typeof call === 'string') return { tool: 'Bash', input: { command: call }, ok: true }
  if ('fail' in call) return { tool: 'Bash', input: { command: call.fail }, ok: false }
  const input = { file_path: join(cwd, call.edit), old_string: 'a', new_string: call.text ?? 'b' }
  return { tool: 'Edit', input, ok: true }
}
