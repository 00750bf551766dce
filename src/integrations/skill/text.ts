// The skill with which the user's agent proposes rules, from instruction files and groups of tellings. Its text is SKILL.md.

import { readFileSync } from 'node:fs'

/** As in its front matter, and so the name of its folder. */
export const SKILL_NAME = 'hardwon-rules'

/** The part for an agent with a shell comes before these. */
const HEADINGS = { files: '## Read the file', language: '## The format', groups: '## Word what the user keeps saying' }

/** `options` are those with which the hooks reach their store, such as ` --store "x"`. */
export function skillText(options = ''): string {
  const text = readFileSync(new URL('./SKILL.md', import.meta.url), 'utf8').replaceAll('\r\n', '\n')
  if (options === '') return text
  return text.replace(/`hardwon rules (?:files|groups|propose)[^`]*/g, (command) => command + options)
}

/** What the skill says about instruction files, without its commands, for a model that cannot run any. */
export function skillTeaching(): string {
  const text = skillText()
  return text.slice(text.indexOf(HEADINGS.files), text.indexOf(HEADINGS.groups))
}

/** The same for groups of tellings. */
export function wordingTeaching(): string {
  const text = skillText()
  return text.slice(text.indexOf(HEADINGS.language))
}
