import { expect, test } from 'vitest'
import type { Binding } from '../../events/bindings.js'
import { describeBinding } from './describe.js'

test.each<[object, string]>([
  [
    { when: ['a', 'b', 'c'], asked: ['go'] },
    'Holds `a`, `b` or `c`, unless the user\'s latest message asks for it or says "go".',
  ],
  [{ when: 'git commit', except: { title: '^fix' } }, 'Holds `git commit`, unless it has a title that matches `^fix`.'],
  [{ when: ['a', { run: 'b', in: 'web' }] }, 'Holds (1) `a`, or (2) `b` in `web`.'],
  [{ when: { run: 'git push', branch: '!dev' } }, 'Holds `git push` for any branch (but not `dev`).'],
  [
    { when: 'git push', passed: [{ run: ['a', 'b'] }, 'c'], except: { branch: 'wip' } },
    'Holds `git push`, until each of these has passed since code last changed: `a` or `b`; `c`. A call is spared if it is for the branch `wip`.',
  ],
  [
    { when: 'finish', after: { create: 'jobs' }, done: { change: 'all.rb' }, within: 'api' },
    'Holds the end of a turn, after the creation of `jobs`, until the session has changed `all.rb`. It is only for work on `api`.',
  ],
])('%j in plain English', (binding, sentence) => {
  expect(describeBinding({ type: 'check', ...binding } as Binding)).toBe(sentence)
})
