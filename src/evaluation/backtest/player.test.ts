import fc from 'fast-check'
import { expect, it } from 'vitest'
import { callOf, onDay } from '../../../test/support/backtest.js'
import type { CheckBinding, WrittenRule } from '../../events/bindings.js'
import type { HistoryEvent } from '../../memory/history.js'
import { indexRules, type Occasion, playSession } from './play.js'
import { sessionPlayer } from './player.js'
import { LoggedSessions } from './sessions.js'

const BINDINGS: Omit<CheckBinding, 'type'>[] = [
  { when: 'npm', instead: 'pnpm' },
  { when: 'pnpm', instead: 'npm' },
  { when: 'pnpm', instead: 'npm', within: 'web/**' },
  { when: 'git commit', passed: 'npm test' },
  { when: 'finish', passed: 'pnpm test' },
  { when: { change: '*.ts' }, remind: true },
]
const rule = fc.record({
  id: fc.constantFrom('a', 'b', 'c', 'd'),
  words: fc.constant(''),
  everywhere: fc.boolean(),
  bindings: fc.constantFrom(...BINDINGS).map((binding) => [{ type: 'check' as const, ...binding }]),
})
const happening = fc.constantFrom(
  ...['npm test', 'pnpm test', 'cd web && npm ci && pnpm i', 'git commit && npm test', 'user', 'assistant'],
  { edit: 'a.ts' },
)
const round = fc.record({ added: fc.array(happening, { maxLength: 3 }), rules: fc.array(rule, { maxLength: 4 }) })

it('gives what playing all the rules afresh gives, as the rules change and the session grows', async () => {
  const summary = (occasions: Occasion[]) =>
    occasions.map(({ rule, moment, breaches }) => `${moment.key} ${rule} ${breaches.length}`).sort()
  const property = fc.asyncProperty(fc.array(round, { minLength: 6 }), async (rounds) => {
    const sessions = new LoggedSessions()
    let [seq, inUse]: [number, WrittenRule[]] = [0, []]
    for (const { added, rules } of rounds) {
      for (const each of added.length > 1 ? added : []) {
        const { tool, input, ok } = callOf('/shop', each)
        const event =
          each === 'user' || each === 'assistant'
            ? { type: 'turn', session: 's', role: each, text: 'So.' }
            : { type: 'call', call: { tool, input, session: 's', cwd: '/shop', checkout: '/shop' }, result: { ok } }
        sessions.addEvent({ ...event, scope: 'shop', source: 'local', seq: ++seq, at: onDay(1, seq) } as HistoryEvent)
      }
      inUse = [...inUse.filter(({ id }) => !rules.some((each) => each.id === id)), ...rules]
      for (const session of sessions.all.values())
        expect(summary(await sessionPlayer(inUse, false)(session))).toEqual(
          summary(await playSession(session, indexRules(inUse), false)),
        )
    }
  })
  await fc.assert(property, { seed: 19, numRuns: 30 })
})
