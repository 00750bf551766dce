/** Hides the wait for the disk, and stays far below any limit on open files. */
const AT_ONCE = 8

/** Maps files, a few at a time, keeping their order. */
export async function mapSeveral<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = []
  for (let start = 0; start < items.length; start += AT_ONCE)
    results.push(...(await Promise.all(items.slice(start, start + AT_ONCE).map(work))))
  return results
}
