import type { Authority } from './authority.js'

/** Whether the values in an event may be shown: its words, its input and its output. */
export type Visibility = (made: { source: string; session?: string }) => boolean

/** Below the reviewer's role, a caller sees only its own. With `session`, only that session's are shown. */
export function visibilityFor({ source, role }: Authority, session?: string): Visibility {
  return (made) => (role !== 'agent' || made.source === source) && (session === undefined || made.session === session)
}
