import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { scratch } from './memory.js'

/** By path: a file's contents, or where a link leads. */
export type Tree = Record<string, string | Buffer | { link: string }>

export function writeTree(top: string, tree: Tree) {
  for (const [name, entry] of Object.entries(tree)) {
    const path = join(top, name)
    mkdirSync(dirname(path), { recursive: true })
    if (typeof entry === 'object' && 'link' in entry) symlinkSync(entry.link, path)
    else writeFileSync(path, entry)
  }
  return top
}

/** A checkout with these files. Those with the same `name` are clones of one repository. */
export const checkoutWith = (tree: Tree, top = join(scratch(), 'clone'), name = 'shop') =>
  writeTree(top, {
    '.git/HEAD': 'ref: refs/heads/main\n',
    '.git/objects/empty': '',
    '.git/config': `[remote "origin"]\n\turl = https://example.com/team/${name}.git\n`,
    ...tree,
  })
