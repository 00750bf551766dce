export type ReflexEvent = never
