import { existsSync } from 'node:fs'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { InputError, messageOf } from '../../events/errors.js'
import { findRepository } from '../../events/repository.js'
import { decodeUtf8, readText } from '../../events/text/read.js'
import type { Instructions } from '../../learners/knowledge/intake/ingest.js'
import { MAX_INSTRUCTIONS_CHARS } from '../../learners/knowledge/limits.js'
import { agentsBlock, skillOf, withBlock } from '../../learners/knowledge/render.js'
import type { Memory } from '../../memory/memory.js'

/** The text, and the file that it was written to, if one was named. */
export interface Exported {
  text: string
  file?: string
}

const INSTRUCTION_FILES = ['AGENTS.md', 'CLAUDE.md', 'GEMINI.md']

/** Reads every file before any is learned from, so that a refused one changes nothing. */
export async function readInstructions(named: readonly string[]): Promise<Instructions[]> {
  const root = findRepository(process.cwd())?.root ?? process.cwd()
  const files =
    named.length > 0 ? named : INSTRUCTION_FILES.map((name) => join(root, name)).filter((file) => existsSync(file))
  if (files.length === 0) throw new InputError(`${root} has none of ${INSTRUCTION_FILES.join(', ')}. Name a file.`)
  return Promise.all(
    files.map(async (file) => ({ file: resolve(file), text: await readText(file, MAX_INSTRUCTIONS_CHARS) })),
  )
}

export async function exportAgents(memory: Memory, file: string | undefined): Promise<Exported> {
  const text = agentsBlock(await memory.knowledge({ status: 'active' }))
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
