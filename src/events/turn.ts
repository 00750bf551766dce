/** Something that the user or the agent said. */
export interface Turn {
  role: 'user' | 'assistant'
  text: string
  session: string
  /** ISO time. */
  at?: string
}
