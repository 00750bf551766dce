import { pageSize } from './paging.js'

type Range = { limit: number; offset: number }

/** A range of rows of any length, from a listing that pages by offset. */
export async function acrossPages<Row>(
  { limit, offset }: Range,
  list: (page: Range) => Promise<Row[]>,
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
