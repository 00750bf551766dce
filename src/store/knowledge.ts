import type { Link } from './backend.js'

export type KnowledgeTables = {}

export const KNOWLEDGE_DERIVED = [] as const

export class KnowledgeRows {
  constructor(
    readonly link: Link,
    readonly scope: string,
  ) {}
}
