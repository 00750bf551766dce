import { LRUCache } from 'lru-cache'

/** A pure function that remembers its answers for texts that recur, such as the names of tools, fields and folders. */
export function memoized<Value>(compute: (text: string) => Value, max = 500): (text: string) => Value {
  const cache = new LRUCache<string, { value: Value }>({ max, memoMethod: (text) => ({ value: compute(text) }) })
  // `memo` costs several times as much as `get`, even when it finds the answer.
  return (text) => (cache.get(text) ?? cache.memo(text)).value
}
