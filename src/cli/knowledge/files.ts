import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { InputError, messageOf } from '../../events/errors.js'
import { isPersonalName } from '../../events/instructions/names.js'
import { decodeUtf8 } from '../../events/text/read.js'
import type { KnownItem } from '../../learners/knowledge/items.js'
import { agentsBlock, skillOf, withBlock } from '../../learners/knowledge/render.js'
import type { Memory } from '../../memory/memory.js'

/** The text, and the file that it was written to, if one was named. */
export interface Exported {
  text: string
  file?: string
}

export async function exportAgents(memory: Memory, file: string | undefined): Promise<Exported> {
  const text = agentsBlock((await memory.knowledge({ status: 'active' })).filter((item) => !isPersonal(item, memory)))
  if (file === undefined) return { text }
  await write(file, withBlock(await existingText(file), text))
  return { text, file }
}

export async function exportSkill(memory: Memory, id: string, folder: string | undefined): Promise<Exported> {
  const procedure = (await memory.knowledge({ status: 'active', kind: 'procedure', all: true })).find(
    (each) => each.id === id,
  )
  if (procedure?.kind !== 'procedure') throw new InputError(`There is no active procedure with the id ${id}.`)
  const { name, text } = skillOf(procedure)
  if (folder === undefined) return { text }
  const file = join(folder, name, 'SKILL.md')
  if (!['', text].includes(await existingText(file)))
    throw new InputError(`${file} exists and differs. Remove it first to have it written anew.`)
  await write(file, text)
  return { text, file }
}

/** AGENTS.md is committed, so it gets nothing that is only in the user's global or personal files. */
function isPersonal({ scope, evidence }: KnownItem, memory: Memory): boolean {
  return scope !== memory.scope || (evidence.length > 0 && evidence.every(({ file = '' }) => isPersonalName(file)))
}

/** Read as it is saved, so that all but the block is written back byte for byte. */
async function existingText(file: string): Promise<string> {
  const bytes = await readFile(file).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return Buffer.alloc(0)
    throw new InputError(`${file} cannot be read (${messageOf(error)}).`)
  })
  const text = decodeUtf8(bytes, { keepBom: true })
  if (text === undefined) throw new InputError(`${file} is not UTF-8 text, so it was left as it is. Save it as UTF-8.`)
  return text
}

/** In place, since CLAUDE.md is often a link to AGENTS.md. */
async function write(file: string, text: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true })
  await writeFile(file, text)
}
