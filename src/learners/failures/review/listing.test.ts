import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { agent, NO_PYTHON } from '../../../../test/support/agent.js'
import { control, play, teaching } from '../../../../test/support/histories.js'
import { openMemory } from '../../../../test/support/memory.js'
import type { Memory } from '../../../index.js'
import { RULE_STATUSES, type RuleStatus } from '../rules/status.js'
import type { RuleQuery } from './listing.js'

const DAY_MS = 86_400_000
const daysAgo = (days: number) => new Date(Date.now() - days * DAY_MS).toISOString()
const current = (rules) => rules.filter(({ status, lastAt }) => status !== 'retired' && lastAt > daysAgo(30))

/** Each mistake, its error, and a call that works in its place. Some of those are mistakes in their turn. */
const MISTAKES = [
  ['python a.py', NO_PYTHON, 'python3 a.py'],
  ['python3 a.py', 'bash: line 1: python3: command not found', 'python a.py'],
  ['cat src/a.yml', 'cat: src/a.yml: No such file or directory', 'cat src/a.yaml'],
  ['cat src/a.yaml', 'cat: src/a.yaml: No such file or directory', 'ls'],
  ['npm run test', 'npm error Missing script: "test"', 'npm run test:unit'],
  ['npm run test:unit', 'npm error Missing script: "test:unit"', 'ls'],
  ['touch /etc/motd', "touch: cannot touch '/etc/motd': Permission denied", 'sudo touch /etc/motd'],
  ['./deploy 100%_now', 'it broke', 'ls'],
] as const

const history = fc.array(
  fc.record({
    mistake: fc.constantFrom(...MISTAKES),
    act: fc.constantFrom('fix', 'fix', 'fix', 'fail', 'fail', 'work', 'check', 'mute'),
    days: fc.constantFrom(0, 1, 2, 29, 31, 90),
    scope: fc.constantFrom('a', 'a', 'b'),
  }),
  { minLength: 8, maxLength: 30 },
)

type History = typeof history extends fc.Arbitrary<infer Steps> ? Steps : never

async function lived(steps: History) {
  const memory = await openMemory({ scope: undefined })
  for (const { mistake, act, days, scope } of steps) {
    const [command, error, fix] = mistake
    const session = agent(memory, { scope, cwd: '/work/shop', at: daysAgo(days) })
    if (act === 'work') await session.works(command)
    else if (act === 'check') await session.check(command)
    else await session.fails(command, error)
    if (act === 'fix') await session.works(fix)
    const [rule] = act === 'mute' ? await memory.rules({ all: true, search: command }) : []
    if (rule) await memory.mute(rule.id)
  }
  return memory
}

async function paged(memory: Memory, query: RuleQuery) {
  const pages = [await memory.rulePage(query)]
  for (let after = pages[0]?.next; after; after = pages.at(-1)?.next)
    pages.push(await memory.rulePage({ ...query, after }))
  return { rules: pages.flatMap(({ rules }) => rules), totals: [...new Set(pages.map(({ total }) => total))] }
}

const forAll = (check: (memory: Memory) => Promise<void>, numRuns = 6) =>
  fc.assert(
    fc.asyncProperty(history, async (steps) => check(await lived(steps))),
    { seed: 8, numRuns },
  )

describe('listing rules', () => {
  it('counts and filters them by the status that each has itself', async () => {
    const reasons = new Set<string>()
    await forAll(async (memory) => {
      const all = await memory.rules({ all: true })
      const counted = await memory.status()
      for (const status of RULE_STATUSES) {
        const rules = all.filter((rule) => rule.status === status)
        expect(counted.rules[status]).toBe(rules.length)
        expect(await paged(memory, { all: true, status, limit: 2 })).toEqual({ rules, totals: [rules.length] })
      }
      expect(counted.mutedRules).toBe(all.filter(({ muted }) => muted).length)
      for (const [muted, status] of [[true], [true, 'watching'], [false]] as const) {
        const rules = all.filter((rule) => rule.muted === muted && rule.status === (status ?? rule.status))
        expect(await paged(memory, { all: true, muted, status })).toEqual({ rules, totals: [rules.length] })
      }
      expect(counted.pendingReviews).toBe(current(all).filter(({ riskyFix }) => riskyFix).length)
      for (const { reason } of all) reasons.add(reason)
    }, 16)
    expect([...reasons].join()).toMatch(/(?=.*has a fix)(?=.*30 days)(?=.*muted)(?=.*has worked)/)
  })

  it('counts a rule as watching once its fix has failed too', async () => {
    const memory = await openMemory()
    // Having once been wrong, it is sure enough to hold a call only while it has a fix.
    await agent(memory).fails('python a.py', NO_PYTHON)
    await agent(memory).works('python a.py')
    const session = agent(memory)
    await session.fails('python a.py', NO_PYTHON)
    await session.works('python3 a.py')
    const named = async (status: RuleStatus) => (await memory.rules({ status })).map(({ culprit }) => culprit.name)
    expect(await named('active')).toEqual(['python'])

    await agent(memory).fails('python3 a.py', 'bash: line 1: python3: command not found')
    expect([await named('active'), await named('watching')]).toEqual([['python3'], ['python']])
    expect(await memory.rules({ status: 'watching' })).toMatchObject([{ status: 'watching' }])
    expect((await memory.status()).rules).toEqual({ active: 1, watching: 1, retired: 0 })
  })

  it('gives the same rules in pages as all at once, whatever is searched for', () =>
    forAll(async (memory) => {
      const all = await memory.rules({ all: true })
      expect(all.map(({ failures }) => failures)).toEqual(all.map(({ failures }) => failures).sort((a, b) => b - a))
      for (const search of [undefined, 'SRC/A.Y', '%_', 'a_py']) {
        const words = search?.toLowerCase() ?? ''
        const rules = all.filter(({ call, error }) => `${call} ${error}`.toLowerCase().includes(words))
        expect(await paged(memory, { all: true, search, limit: 3 })).toEqual({ rules, totals: [rules.length] })
        expect(await memory.rules({ all: true, search, status: 'watching' })).toEqual(
          rules.filter(({ status }) => status === 'watching'),
        )
      }
    }))

  it('finds a rule by what is shown of it, but not by a fix that the caller may not see', async () => {
    const memory = await openMemory()
    const session = agent(memory)
    for (const [command, error, fix] of [MISTAKES[0], MISTAKES[6]]) {
      await session.fails(command, error)
      await session.works(fix)
    }
    const found = async (search: string, by = memory) => (await by.rules({ search })).map(({ id }) => id)
    const [python] = await found('python')
    const anAgent = memory.with({ role: 'agent' })
    for (const search of ['Python is not  installed', '`python` is', python, 'Use python3', 'python3 a.py', ' python '])
      expect([await found(search), await found(search, anAgent)], search).toEqual([[python], [python]])
    expect([await found('sudo touch'), await found('sudo touch', anAgent)]).toEqual([await found('motd'), []])
  })

  it('pages a search that more than a thousand rules match', async () => {
    const memory = await openMemory()
    for (let at = 0; at < 1010; at++) await agent(memory).fails(`tool${at}`, `bash: tool${at}: command not found`)
    await agent(memory).fails('./deploy', 'it broke')
    const { rules, totals } = await paged(memory, { search: 'not found', limit: 600 })
    expect([new Set(rules.map(({ id }) => id)).size, totals]).toEqual([1010, [1010]])
  })

  it('refuses a place or a status that it never gave', async () => {
    const memory = await openMemory()
    await expect(memory.rulePage({ after: "1' or 1" })).rejects.toThrow('next of an earlier page')
    await expect(memory.rulePage({ status: 'asleep' as 'active' })).rejects.toThrow('watching, active, retired')
  })
})

describe('the report', () => {
  it('has the costliest repeats, and the fixes that wait, of the rules that have not retired or expired', () =>
    forAll(async (memory) => {
      const all = await memory.rules({ all: true })
      const costs = (rules: typeof all) => rules.map(({ failures, lostCalls }) => failures + lostCalls)
      const highest = (rules: typeof all) =>
        costs(rules)
          .sort((a, b) => b - a)
          .slice(0, 2)
      const standing = current(all)
      const report = await memory.report({ all: true, limit: 2 })
      expect(costs(report.costliest)).toEqual(highest(standing.filter(({ failures }) => failures > 1)))
      expect(costs(report.fixed)).toEqual(highest(standing.filter(({ failures, fix }) => failures === 1 && fix)))
      expect(costs(report.awaitingApproval)).toEqual(highest(standing.filter(({ riskyFix }) => riskyFix)))
    }))
})

describe('activity', () => {
  async function expectSums(memory: Memory) {
    const [days, status] = [await memory.activity({ all: true }), await memory.status()]
    for (const name of ['calls', 'failures', 'repeats', 'holds'] as const)
      expect(days.reduce((sum, day) => sum + day[name], 0)).toBe(status[name])
    expect(days.map(({ day }) => day)).toEqual([...new Set(days.map(({ day }) => day))].sort())
  }

  it('sums to the totals, though days arrive in any order', () => forAll(expectSums))

  it('sums to the totals after amendments, rollbacks and forgets', () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.oneof(teaching, teaching, control), { minLength: 15 }), async (steps) => {
        const memory = await openMemory()
        await play(memory, steps)
        await expectSums(memory)
      }),
      { seed: 8, numRuns: 8 },
    ))

  it('files a call under its own day in UTC', async () => {
    const memory = await openMemory()
    await agent(memory, { at: '2026-03-02T00:30:00+02:00' }).fails('python a.py', NO_PYTHON)
    await agent(memory, { at: '2026-03-05T12:00:00Z' }).fails('python b.py', NO_PYTHON)
    expect(await memory.activity()).toEqual([
      { day: '2026-03-01', calls: 1, failures: 1, repeats: 0, holds: 0 },
      { day: '2026-03-05', calls: 1, failures: 1, repeats: 1, holds: 0 },
    ])
  })
})
