import fc from 'fast-check'
import { expect, it } from 'vitest'
import { expandBinding, listOf } from '../../../src/calls/bindings/expand.js'
import { bindingOfDraft, draftOfBinding } from './binding-draft.js'

const word = fc.constantFrom('git push', 'finish it', 'src/**', '!a b', 'A=1 make', '日本')
const words = fc.oneof(word, fc.array(word, { minLength: 1, maxLength: 3 }))
const lists = ['run', 'read', 'change', 'create', 'delete', 'commit', 'tool', 'sql', 'in', 'branch']
const regex = fc.constantFrom('^a|b$', ' = ', '\\s+')
const pattern = fc
  .record(
    {
      ...Object.fromEntries(lists.map((field) => [field, words])),
      ...{ text: regex, code: regex, title: regex, bare: fc.constant(true) },
      args: fc.dictionary(fc.constantFrom('state', 'a.b'), word, { minKeys: 1, noNullPrototype: true }),
    },
    { requiredKeys: [] },
  )
  .filter((each) => Object.keys(each).length > 0)
const patterns = fc.oneof(word, pattern, fc.array(fc.oneof(word, pattern), { minLength: 1, maxLength: 3 }))
const condition = fc.oneof(
  fc.constantFrom({}, { asked: true }, { asked: ['ship it', 'go'] }, { remind: true }),
  fc.record({ instead: word }),
  fc.record({ passed: patterns }),
  fc.record({ done: patterns }),
)
const moment = fc.record(
  {
    when: fc.oneof(patterns, fc.constantFrom('finish', { run: 'finish' })),
    except: patterns,
    after: patterns,
    within: words,
  },
  { requiredKeys: ['when'] },
)
const binding = fc.oneof(
  fc.tuple(moment, condition).map(([when, what]) => ({ type: 'check', ...when, ...what })),
  fc.record({ type: fc.constant('forbid'), command: word, instead: word }, { requiredKeys: ['type', 'command'] }),
  fc.record({ type: fc.constant('require'), command: word, flag: fc.constantFrom('--draft', 'CI=1') }),
  fc.record({ type: fc.constant('order'), first: word, before: word }),
)

/** A list of one means the same as its only value. */
function meaning(given) {
  const expanded = expandBinding(given)
  for (const part of ['when', 'except', 'after', 'passed', 'done'])
    expanded[part] = expanded[part].map((each) => ({
      ...each,
      ...Object.fromEntries(lists.map((field) => [field, listOf(each[field])])),
    }))
  return expanded
}

it("an editor's fields hold every part of any binding, and give back an untouched one as it was", () => {
  const property = fc.property(binding, (given) => {
    const draft = draftOfBinding(given)
    expect(bindingOfDraft(draft)).toBe(given)
    expect(meaning(bindingOfDraft({ ...draft, original: undefined }))).toEqual(meaning(given))
  })
  fc.assert(property, { seed: 19, numRuns: 300 })
})
