// Stands for lru-cache in the hook's bundle. A hook ends within seconds, so its caches need not forget anything.
export class LRUCache extends Map {
  constructor({ memoMethod }) {
    super()
    this.memoMethod = memoMethod
  }

  memo(key) {
    if (!this.has(key)) this.set(key, this.memoMethod(key))
    return this.get(key)
  }
}
