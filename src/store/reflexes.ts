import type { Link } from './backend.js'

export type ReflexTables = {}

export const REFLEX_DERIVED = [] as const

export class ReflexRows {
  constructor(
    readonly link: Link,
    readonly scope: string,
  ) {}

  async flush(): Promise<void> {}
}
