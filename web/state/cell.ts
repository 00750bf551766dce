import { useLayoutEffect, useState } from 'preact/hooks'

/** A value that outlives the components that show it. */
interface Cell<Value> {
  get(): Value
  set(value: Value): void
  /** Returns the way to stop. */
  watch(listener: () => void): () => void
}

export function cell<Value>(initial: Value): Cell<Value> {
  let current = initial
  const listeners = new Set<() => void>()
  return {
    get: () => current,
    set(value) {
      current = value
      for (const listener of [...listeners]) listener()
    },
    watch(listener) {
      listeners.add(listener)
      return () => listeners.delete(listener)
    },
  }
}

/** A cell that this browser keeps, and shares between its tabs. Where storage is refused, it lasts as the tab does. */
export function storedCell(name: string): Cell<string | undefined> {
  const key = `hardwon.${name}`
  const read = (): string | undefined => unlessRefused(() => localStorage.getItem(key)) ?? undefined
  const inner = cell(read())
  addEventListener('storage', () => read() === inner.get() || inner.set(read()))
  return {
    ...inner,
    set(value) {
      unlessRefused(() => (value === undefined ? localStorage.removeItem(key) : localStorage.setItem(key, value)))
      inner.set(value)
    },
  }
}

/** A cell's value, rendering again when it changes. */
export function useCell<Value>(source: Cell<Value>): Value {
  const [, setSeen] = useState(source.get)
  useLayoutEffect(() => {
    const sync = (): void => setSeen(source.get)
    sync()
    return source.watch(sync)
  }, [source])
  return source.get()
}

function unlessRefused<Result>(work: () => Result): Result | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}
