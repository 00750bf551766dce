// Reads the entries of a drawn folder tree: `├── gen/  # generated, do not edit`.

import { posix } from 'node:path'
import type { Range } from '../language/phrase.js'

export interface TreeEntry extends Range {
  /** The tree's top line is either the repository itself or a folder in it, so there may be two. */
  paths: string[]
  note: string
}

const ENTRY = /^([│| ]{0,80})[├└]─{1,3} ([\w.*@-][\w.*@/-]{0,200})(?: +(?:#|\/\/|←|<-|[—–-])? *(.{1,300}))?$/
const TOP = /^([\w.-][\w./-]{0,200}\/)(?: |$)/
/** Any other note describes its entry, and `no tests` there is no ban. */
const BAN = /\b(?:do not|don't|never)(?: \w+ly)? (?:hand-)?(?:edit|modify|touch|commit)\b/i

/** The entries whose note bans something, each with its whole path. */
export function banningEntries(code: readonly Range[], source: string): TreeEntry[] {
  let top = ''
  let parents: { depth: number; name: string }[] = []
  return code.flatMap(({ start, end }) => {
    const line = source.slice(source.lastIndexOf('\n', start) + 1, end).trimEnd()
    const [, indent, name = '', note = ''] = ENTRY.exec(line) ?? []
    if (indent === undefined) {
      top = TOP.exec(line)?.[1] ?? top
      return []
    }
    parents = [...parents.filter(({ depth }) => depth < indent.length), { depth: indent.length, name }]
    if (!BAN.test(note)) return []
    const path = posix.join(...parents.map((parent) => parent.name))
    return { start, end, paths: [`./${path}`, ...(top ? [posix.join(top, path)] : [])], note }
  })
}
