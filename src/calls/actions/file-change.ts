// What a call does to a file, before its path is resolved; and the lines that an edit or a patch adds.

import type { PathAction } from './action.js'

/** `path` is as the call wrote it. */
export type FileUse = Pick<PathAction, 'kind' | 'path' | 'text' | 'recursive'>

const CODEX_HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/
const CODEX_KINDS = { 'Add File': 'create', 'Update File': 'edit', 'Delete File': 'delete' } as const
const NO_FILE = '/dev/null'

/** A name with no extension may be a folder. */
export function looksLikeFile(path: string): boolean {
  return /[^/.]\.\w+$|(?:^|\/)\.(?:env|\w+rc)\*?$/.test(path)
}

/** The lines of `after` that `before` did not have. A line that is only indented anew is not added. */
export function addedLines(before: string, after: string): string {
  const counts = new Map<string, number>()
  for (const line of before.split('\n')) counts.set(line.trim(), (counts.get(line.trim()) ?? 0) + 1)
  return after
    .split('\n')
    .filter((line) => {
      const left = counts.get(line.trim()) ?? 0
      counts.set(line.trim(), left - 1)
      return left <= 0
    })
    .join('\n')
}

/** The files of a patch in Codex's format, or of a unified diff. */
export function patchUses(patch: string): FileUse[] {
  const lines = patch.split(/\r?\n/)
  return lines.some((line) => CODEX_HEADER.test(line)) ? codexUses(lines) : diffUses(lines)
}

/** A moved file gives two uses, as it gives two steps. */
function codexUses(lines: string[]): FileUse[] {
  const sections = splitAt(lines, (line) => CODEX_HEADER.test(line))
  // A stored patch has lost its hunks.
  const hasHunks = lines.some((line) => /^[-+]/.test(line))
  return sections.map(([header = '', ...body], at): FileUse => {
    const [, verb = '', name = ''] = CODEX_HEADER.exec(header) ?? []
    const path = name.trim()
    const isMoved = sections[at + 1]?.[0]?.startsWith('*** Move to')
    const kind = isMoved ? 'delete' : (CODEX_KINDS[verb as keyof typeof CODEX_KINDS] ?? 'create')
    return kind === 'delete' || !hasHunks ? { kind, path } : { kind, path, text: addedByHunks(body) }
  })
}

function diffUses(lines: string[]): FileUse[] {
  const sections = splitAt(lines, (line, at) => line.startsWith('--- ') && lines[at + 1]?.startsWith('+++ ') === true)
  return sections.map(([oldHeader = '', newHeader = '', ...body]): FileUse => {
    const [from, to] = [diffPath(oldHeader), diffPath(newHeader)]
    if (to === NO_FILE) return { kind: 'delete', path: from }
    return {
      kind: from === NO_FILE ? 'create' : 'edit',
      path: to,
      text: body[0]?.startsWith('@@') ? addedByHunks(body) : undefined,
    }
  })
}

function diffPath(header: string): string {
  return (header.slice(4).split('\t')[0] ?? '').trim().replace(/^"?[ab]\/|"$/g, '')
}

export function addedByHunks(lines: string[]): string {
  const marked = (mark: string): string =>
    lines.flatMap((line) => (line.startsWith(mark) ? line.slice(1) : [])).join('\n')
  return addedLines(marked('-'), marked('+'))
}

/** Runs of lines that each start at a header. What stands before the first is dropped. */
function splitAt(lines: string[], isHeader: (line: string, at: number) => boolean): string[][] {
  const sections: string[][] = []
  for (const [at, line] of lines.entries()) {
    if (isHeader(line, at)) sections.push([])
    sections.at(-1)?.push(line)
  }
  return sections
}
