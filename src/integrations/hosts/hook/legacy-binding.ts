/**
 * One of Node's native bindings. The public modules over them load Node's streams, which costs a quarter of its
 * own start. The way in is a legacy one, so every caller must manage without.
 */
export function legacyBinding<Binding>(name: string): Partial<Binding> {
  try {
    process.noDeprecation = true
    return (process as unknown as { binding(name: string): Binding }).binding(name)
  } catch {
    return {}
  }
}
