import type { WrittenRule } from '../../events/bindings.js'

/** An agent that could change or accept rules could lift any of them, so this one is in every project, and strict. */
export const RULES_FILE_RULE: WrittenRule = {
  id: 'rules-file',
  words: 'Only a person decides which rules hold.',
  strict: true,
  bindings: [
    {
      type: 'check',
      when: { change: ['.hardwon/rules.toml', '**/.hardwon/rules.toml'] },
      asked: ['rules.toml', 'rules file', 'rule', 'rules'],
    },
    {
      type: 'check',
      when: {
        run: ['rules accept', 'review promote', 'review reject', 'review edit'].map((name) => `hardwon ${name}`),
      },
      asked: ['accept', 'promote', 'reject', 'edit', 'enforce', 'review'],
    },
  ],
}
