import { acceptLimit } from '../../events/intake.js'
import { REMOTE_LIMITS } from './limits.js'

type RowRange = { limit: number; offset: number }

/** Well under the largest body, which leaves room for what goes with the items. */
export const BATCH_BYTES = REMOTE_LIMITS.bodyBytes * 0.75

export function jsonBytes(item: object): number {
  return Buffer.byteLength(JSON.stringify(item)) + 1
}

/** Items in order, in lists that each fit a request. There is always at least one list. */
export function batchesOf<Item extends object>(items: readonly Item[]): Item[][] {
  let batch: Item[] = []
  let bytes = 0
  const batches = [batch]
  for (const item of items) {
    const size = jsonBytes(item)
    if (bytes + size > BATCH_BYTES && batch.length > 0) {
      batch = []
      bytes = 0
      batches.push(batch)
    }
    batch.push(item)
    bytes += size
  }
  return batches
}

/** How many rows a caller wants. No limit means all. */
export function rowsWanted(limit: number | undefined): number {
  return acceptLimit(limit) ?? Infinity
}

/** As many of them as one page can hold. A server lists at least one. */
export function pageSize(rows: number): number {
  return Math.max(1, Math.min(rows, REMOTE_LIMITS.pageRows))
}

/** A listing that has no further pages. Without a limit, the server's default applies. */
export async function onePage<Row>(
  limit: number | undefined,
  list: (limit?: number) => Promise<Row[]>,
): Promise<Row[]> {
  return (await list(limit == null ? undefined : pageSize(rowsWanted(limit)))).slice(0, limit ?? undefined)
}

/** A range of rows of any length, from a listing that pages by offset. */
export async function acrossPages<Row>(
  { limit, offset }: RowRange,
  list: (page: RowRange) => Promise<Row[]>,
): Promise<Row[]> {
  const rows: Row[] = []
  while (rows.length < limit) {
    const page = { limit: pageSize(limit - rows.length), offset: offset + rows.length }
    const found = await list(page)
    rows.push(...found)
    if (found.length < page.limit) break
  }
  return rows
}
