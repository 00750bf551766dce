/** A value that is built when it is first needed. Hooks load this folder on every call, and never use it. */
export function lazy<T>(build: () => T): () => T {
  let value: T | undefined
  return () => (value ??= build())
}

/** A lazy set of the words in a text. */
export function wordSet(words: string): () => Set<string> {
  return lazy(() => new Set(words.split(/\s+/)))
}
