/** Whether a global pattern matches more than `limit` times. It keeps no match, and stops once it knows. */
export function matchesPast(text: string, pattern: RegExp, limit: number): boolean {
  const search = new RegExp(pattern)
  let count = 0
  while (count <= limit && search.test(text)) count++
  return count > limit
}
