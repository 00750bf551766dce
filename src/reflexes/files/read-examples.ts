import { InputError } from '../../errors.js'
import { LOCAL_SOURCE } from '../../ledger/events.js'
import { readText } from '../../text/read-text.js'
import { acceptTeaching, type Teaching } from '../intake.js'
import type { Columns, Row } from './columns.js'
import { csvRows } from './csv.js'
import { jsonRows, looksLikeJson } from './json.js'

export interface ExampleFile {
  /** A file never names their source: whoever loads it does. */
  examples: Omit<Teaching, 'source'>[]
  /** The rows that are no examples, each as "line 7: why". */
  problems: string[]
}

/** Several hundred thousand examples. */
const MAX_FILE_BYTES = 32 * 1024 * 1024

/** Reads a CSV, TSV, JSON Lines or JSON file of examples. */
export async function readExamples(file: string, columns: Columns = {}): Promise<ExampleFile> {
  const text = await readText(file, MAX_FILE_BYTES)
  if (text.trim() === '') throw new InputError(`${file} is empty.`)
  const rows = looksLikeJson(text) ? jsonRows(text, columns) : csvRows(text, file, columns)
  if (rows.length === 0) throw new InputError(`${file} holds no examples.`)
  const found: ExampleFile = { examples: [], problems: [] }
  for (const row of rows) {
    const outcome = exampleOf(row)
    if (typeof outcome === 'string') found.problems.push(`${row.place}: ${outcome}`)
    else found.examples.push(outcome)
  }
  return found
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
