import type { Statement } from '../database.js'
import type { Rows } from '../rows.js'

/** What the child process is asked to do. It takes one at a time. */
export interface Request extends Statement {
  file: string
  write: boolean
  verb: string
}

export type Reply =
  | { type: 'ready' }
  /** The statement finished in time. From here on, killing the child would leave its effect in doubt. */
  | { type: 'committing' }
  | { type: 'rows'; rows: Rows }
  | { type: 'error'; code: string; message: string; reached: boolean }

export function timeoutMessage(timeoutMs: number): string {
  return `interrupted due to statement timeout after ${timeoutMs} ms`
}
