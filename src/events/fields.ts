/** Sets a field whose name comes from outside, and so may be `__proto__`. Several times faster than `fromEntries`. */
export function setField(object: Record<string, unknown>, name: string, value: unknown): void {
  if (name !== '__proto__') object[name] = value
  else Object.defineProperty(object, name, { value, enumerable: true, writable: true, configurable: true })
}
