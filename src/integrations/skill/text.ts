// The skill with which the user's agent turns instruction files into proposed rules. Its text is SKILL.md.

import { readFileSync } from 'node:fs'

/** As in its front matter, and so the name of its folder. */
export const SKILL_NAME = 'hardwon-rules'

/** Where the part for an agent with a shell ends. The rest teaches the language. */
const TEACHING_HEADING = '## Read the file'

/** `options` are those with which the hooks reach their store, such as ` --store "x"`. */
export function skillText(options = ''): string {
  const text = readFileSync(new URL('./SKILL.md', import.meta.url), 'utf8').replaceAll('\r\n', '\n')
  if (options === '') return text
  return text.replace(/`hardwon rules (?:files|propose)[^`]*/g, (command) => command + options)
}

/** The skill without its commands, for a model that cannot run any. */
export function skillTeaching(): string {
  const text = skillText()
  return text.slice(text.indexOf(TEACHING_HEADING))
}
