// A model behind an API answers in the TOML that the skill teaches. This reads its reply, and tells it what to mend.

import type { RulesProblem } from '../../learners/enforcement/file/format.js'
import type { ChatMessage } from '../../learners/knowledge/model/prompt.js'
import { withoutFences } from './fences.js'

/** Room for about fifty rules with their examples, which take far longer than a reply about a single turn. */
export const TOML_REPLY = { maxTokens: 8192, timeoutS: 180 } as const
/** The whole reply of a model that has nothing to propose. */
export const NO_RULES = 'NONE'

/** Some models think aloud before they answer. */
export function tomlIn(reply: string): string {
  return withoutFences(reply.split('</think>').at(-1) ?? '').trim()
}

/** A reply, and the request to mend it. A model cannot count lines, so each error comes with the opening of its entry. */
export function correction(toml: string, errors: readonly RulesProblem[]): ChatMessage[] {
  const lines = toml.split('\n')
  const listed = errors.map(({ line, message }) => {
    const entry = lines.slice(lines.findLastIndex((text, at) => at < line && text.startsWith('[[rules]]')) + 1)
    const opening = entry.find((text) => /^(?:quote|groups)/.test(text))?.slice(0, 120)
    return `- In the entry with ${opening ?? `line ${line}`}\n  ${message}`
  })
  const content = `These entries have errors. Write only them again, whole and corrected.\n${listed.join('\n')}`
  return [
    { role: 'assistant', content: toml },
    { role: 'user', content },
  ]
}
