import { LRUCache } from 'lru-cache'

/** A pure function that remembers its answers for texts that recur, such as the names of tools, fields and folders. */
export function memoized<Value>(compute: (text: string) => Value): (text: string) => Value {
  const cache = new LRUCache<string, { value: Value }>({ max: 500, memoMethod: (text) => ({ value: compute(text) }) })
  return (text) => cache.memo(text).value
}
