import type { Compilable } from 'kysely'

export function reflexes(): Compilable[] {
  return []
}
