import { InputError } from '../../../events/errors.js'
import { LOCAL_SOURCE } from '../../../events/events.js'
import { EncodingError, matchesPast, readText } from '../../../events/text/read.js'
import { acceptTeaching, type Teaching } from '../intake.js'
import { type Columns, MAX_ROWS, type Row } from './columns.js'
import { csvRows } from './csv.js'
import { jsonRows, looksLikeJson } from './json.js'
import { type Respelling, withOneSpelling } from './spellings.js'

export interface ExampleFile {
  /** A file never names their source: whoever loads it does. */
  examples: Omit<Teaching, 'source'>[]
  /** The rows that are no examples, each as "line 7: why". */
  problems: string[]
  /** Intents that were taken for a commoner spelling in the file. */
  respelled: Respelling[]
}

const MAX_FILE_BYTES = 32 * 1024 * 1024
/** Each line, cell or value takes memory before it is known to be of use. This is ten for each row that is allowed. */
const MAX_BREAKS = 10 * MAX_ROWS

/** Reads a CSV, TSV, JSON Lines or JSON file of examples. */
export async function readExamples(file: string, columns: Columns = {}, encoding?: string): Promise<ExampleFile> {
  const text = unfenced(await readText(file, MAX_FILE_BYTES, encoding).catch(offerEncoding))
  if (text.trim() === '') throw new InputError(`${file} is empty.`)
  if (matchesPast(text, /[\n\t;,|]/g, MAX_BREAKS))
    throw new InputError(`${file} has more than the limit of ${MAX_BREAKS} lines and cells. Split it.`)
  const rows = looksLikeJson(text) ? jsonRows(text, file, columns) : csvRows(text, file, columns)
  if (rows.length === 0) throw new InputError(`${file} holds no examples.`)
  const examples: Teaching[] = []
  const problems: string[] = []
  for (const row of rows) {
    const outcome = exampleOf(row)
    if (typeof outcome === 'string') problems.push(`${row.place}: ${outcome}`)
    else examples.push(outcome)
  }
  return { ...withOneSpelling(examples), problems }
}

function offerEncoding(error: unknown): never {
  if (!(error instanceof EncodingError)) throw error
  throw new InputError(`${error.message} Or name its encoding, such as --encoding windows-1252, shift_jis or gbk.`)
}

/** Text copied from a chat or a README comes between fences. Their lines stay, so that numbers still hold. */
function unfenced(text: string): string {
  return text.trimStart().startsWith('```') ? text.replace(/^```.*$/gm, '') : text
}

function exampleOf(row: Row): Teaching | string {
  if ('problem' in row) return row.problem
  try {
    acceptTeaching(row.values as Teaching, LOCAL_SOURCE)
    return row.values as Teaching
  } catch (error) {
    if (error instanceof InputError) return error.message
    throw error
  }
}
