import { type Batch, type Cursor, type LogSource, readLog } from '../read.js'

/** A log to read, with its size, and where an earlier reading stopped. */
export interface Job extends LogSource {
  bytes: number
  resume?: Cursor
}

/** A batch, and the place of its log in a list. */
export interface Delivery {
  job: number
  batch: Batch
}

/** The batches of some logs, one log after another. */
export async function* readInTurn(jobs: readonly Job[]): AsyncGenerator<Delivery> {
  for (const [job, { file, stream, resume }] of jobs.entries()) {
    for await (const batch of readLog({ file, stream }, { resume })) yield { job, batch }
  }
}
