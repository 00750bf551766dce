import type { WrittenRule } from '../../events/bindings.js'
import type { Names } from './asked-wording.js'

const COMMANDS = ['rules accept', 'review promote', 'review reject', 'review edit', 'forget']
const DECIDES = 'accept|promote|approve|reject'
const CHANGES = `${DECIDES}|enforce|forget|add|write|change|edit|update|fix|relax|tighten|disable|remove|delete|drop`
/** Up to three words of the verb's object. Any of these would begin something else, as in "fix it per the rules". */
const OBJECT_OPENING = '(?: (?!(?:and|per|by|to|with|within|using|follow|according|under)(?:ing)? )\\S+){0,3}'

/** An agent that could change or accept rules could lift any of them, so this one is in every project, and strict. */
export const RULES_FILE_RULE: WrittenRule = {
  id: 'rules-file',
  words: 'Only a person decides which rules hold.',
  strict: true,
  bindings: [
    { type: 'check', when: { change: ['.hardwon/rules.toml', '**/.hardwon/rules.toml'] }, asked: true },
    { type: 'check', when: { run: COMMANDS.map((name) => `hardwon ${name}`) }, asked: true },
  ],
}

/** The keys of those bindings. Working them out would make every call's hook parse commands. */
export const RULES_FILE_KEYS = [':change', 'hardwon']

/** Its bindings are in force only in a session where the user has said so, and with their words. */
export const NOT_YET_RULE: WrittenRule = {
  id: 'not-yet',
  words: 'When the user says not to commit, push, or open or merge a pull request yet, wait until they ask.',
  bindings: ['git commit', 'git push', 'gh pr create', 'gh pr merge'].map((when) => ({
    type: 'check',
    when,
    asked: true,
  })),
}

export const BUILT_IN_RULES = [RULES_FILE_RULE, NOT_YET_RULE]

/** Any other rule takes its own words for a request. Here "follow the rules" and "review my change" must not count. */
export const WAYS_TO_ASK: Names = {
  direct: [
    'rules\\.toml|rules file|\\.hardwon',
    `hardwon (?:${COMMANDS.join('|')})`,
    `(?:${CHANGES})${OBJECT_OPENING} (?:rule|candidate|proposal|propose|[\\da-f]{12})`,
    `(?:${DECIDES}) (?:it|them|all|both|these|those)`,
  ],
  implied: [],
}
