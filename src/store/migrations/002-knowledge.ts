import type { Compilable } from 'kysely'

export function knowledge(): Compilable[] {
  return []
}
