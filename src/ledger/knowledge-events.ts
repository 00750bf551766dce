export type KnowledgeEvent = never
