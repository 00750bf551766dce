/**
 * A pure function that remembers its answers for texts that recur, such as the names of tools, fields and folders.
 * When it has `size` of them it starts afresh.
 */
export function memoized<Value>(compute: (text: string) => Value, size = 500): (text: string) => Value {
  const known = new Map<string, Value>()
  return (text) => {
    let value = known.get(text)
    if (value !== undefined) return value
    value = compute(text)
    if (known.size >= size) known.clear()
    known.set(text, value)
    return value
  }
}
