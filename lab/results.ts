import { appendFileSync, existsSync, mkdirSync, readFileSync, truncateSync } from 'node:fs'
import { dirname } from 'node:path'
import { z } from 'zod'
import { InputError, messageOf } from '../src/events/errors.js'
import { PROTOCOL } from './protocol.js'
import { type Run, runSchema } from './record.js'

const headSchema = z.object({ protocol: z.int(), commit: z.string(), agent: z.string() })

/** What all the runs of a file have in common. `commit` is the product's. */
export type Head = z.infer<typeof headSchema>

/** A results file: its head, then one line of JSON a run. */
export interface Results extends Head {
  runs: Run[]
}

/** Reads a results file. A last line that a stop cut short is left out. */
export function readResults(file: string): Results {
  const lines = read(file).split('\n')
  if (isTorn(lines.at(-1) ?? '')) lines.pop()
  const parse = <T>(schema: z.ZodType<T>, at: number): T => {
    try {
      return schema.parse(JSON.parse(lines[at] ?? ''))
    } catch {
      throw new InputError(`Line ${at + 1} of ${file} is not part of a lab's results.`)
    }
  }
  const head = parse(headSchema, 0)
  if (head.protocol !== PROTOCOL)
    throw new InputError(
      `${file} follows protocol ${head.protocol}, not ${PROTOCOL}. Read it at commit ${head.commit}.`,
    )
  return { ...head, runs: lines.flatMap((line, at) => (at > 0 && line.trim() ? [parse(runSchema, at)] : [])) }
}

/** Opens a results file to add to, and gives the runs that it holds. */
export function resumeResults(file: string, head: Head): Run[] {
  if (!existsSync(file) || read(file) === '') {
    mkdirSync(dirname(file), { recursive: true })
    append(file, head)
  }
  const results = readResults(file)
  for (const key of ['agent', 'commit'] as const)
    if (results[key] !== head[key]) throw new InputError(`${file} holds the runs of another ${key}: ${results[key]}.`)
  const bytes = readFileSync(file)
  const end = bytes.lastIndexOf('\n') + 1
  if (isTorn(bytes.toString('utf8', end))) truncateSync(file, end)
  else appendFileSync(file, '\n')
  return results.runs
}

export function append(file: string, entry: Run | Head): void {
  appendFileSync(file, `${JSON.stringify(entry)}\n`)
}

function read(file: string): string {
  try {
    return readFileSync(file, 'utf8').replace(/^\uFEFF/, '')
  } catch (error) {
    throw new InputError(`Cannot read ${file}: ${messageOf(error)}`)
  }
}

function isTorn(line: string): boolean {
  try {
    JSON.parse(line)
    return false
  } catch {
    return true
  }
}
