// What the manual's examples take as given. An example may declare any of these names itself.
import type { LanguageModel } from 'ai'
import type { Memory } from 'hardwon'

declare global {
  const memory: Memory
  const model: LanguageModel
  const token: string
  const scope: string
  const session: string
  const text: string
  /** The reader's own planner. */
  function plan(text: string, signal?: AbortSignal): Promise<string>
  /** The reader's own way of running a command. */
  function run(command: string): Promise<string>
}
