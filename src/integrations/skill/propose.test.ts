import { describe, expect, it } from 'vitest'
import { openMemory } from '../../../test/support/memory.js'
import { modelServer } from '../../../test/support/model-server.js'
import type { Instructions } from '../../events/instructions/instructions.js'
import { userScope } from '../../events/scope.js'
import type { Memory } from '../../index.js'
import { RuleWriter } from './ask-model.js'
import { submitProposals } from './propose.js'
import { verifyProposals } from './verify.js'

const LINT = 'Run `make lint` before committing.'
const BAN = 'Never run `make clean`.'
const AGENTS: Instructions = {
  file: 'AGENTS.md',
  text: `# Working here\n\n- ${LINT}\n- ${BAN}\n- Be **kind** to reviewers.\n`,
}

const entry = (quote: string, binding: string, held: string, passed: string) =>
  `[[rules]]\nquote = "${quote}"\nbindings = [${binding}]\nexamples = [\n  { expect = "hold", calls = [${held}] },\n  { expect = "pass", calls = [${passed}] },\n]\n`
const ban = (when: string, quote = BAN) => entry(quote, `{ when = ${when} }`, '"make clean"', '"make all"')
const lint = entry(LINT, '{ when = "git commit", passed = "make lint" }', '"git commit"', '"make lint", "git commit"')

async function propose(memory: Memory, toml: string, file = AGENTS) {
  const { rules, errors } = await verifyProposals(toml, [file])
  expect(errors).toEqual([])
  return submitProposals(memory, rules, [file])
}
const verdict = async (memory: Memory, command: string) =>
  (await memory.check({ tool: 'Bash', input: { command }, session: crypto.randomUUID() })).action
const boundCandidates = async (memory: Memory, quote: string) =>
  (await memory.knowledge({ status: 'candidate' })).filter(({ evidence }) => evidence[0]?.quote === quote)

describe('verifying', () => {
  it.for([
    [ban('"make clean"', 'Be kind to reviewers.'), 2, 'The nearest is AGENTS.md:5: - Be **kind** to reviewers.'],
    [ban('"make clean"', 'Working here … Never ever'), 2, 'Passage 2 of the quote is in no instruction file'],
    [ban('"make clean"', '[redacted]'), 2, 'must have words of the file'],
    [ban('"make clean", passes = "x"'), 3, 'did you mean `passed`?'],
    [ban('"make purge"'), 5, 'Example 1: It expects "hold"'],
    [ban('"make"'), 6, 'Example 2: It expects "pass"'],
    [ban('"make clean"').replace(/.*"pass".*\n/, ''), 1, 'Add an example with expect = "pass"'],
    [ban('"make clean", remind = true').replace(/.*"hold".*\n/, ''), 1, 'Add an example with expect = "remind"'],
  ] as const)('gives the line of an error, and keeps the other rules: %#', async ([toml, line, message]) => {
    expect(await verifyProposals(toml + lint, [AGENTS])).toMatchObject({
      errors: [{ line, message: expect.stringContaining(message) }],
      rules: [{ quote: LINT, source: { file: 'AGENTS.md', line: 3 }, holds: [expect.stringContaining('`make lint`')] }],
    })
  })

  it('reads rules in a Markdown fence, and cites a joined quote where it begins', async () => {
    const text = `Here they are:\n\`\`\`toml\n${lint}${ban('"make clean"', `Working here … ${BAN}`)}\`\`\`\nThat's all.`
    expect(await verifyProposals(text, [AGENTS])).toMatchObject({
      errors: [],
      rules: [{ line: 3 }, { line: 10, source: { line: 1 } }],
    })
  })

  it("does not warn of a passing example that only leaves out another rule's step", async () => {
    const tests = lint.replaceAll('"make lint"', '"make test"')
    expect(await verifyProposals(lint + tests, [AGENTS])).toMatchObject({ rules: [{}, {}], warnings: [] })
  })

  it("warns of a rule that holds everyday calls, or another's passing example", async () => {
    const { rules, warnings } = await verifyProposals(ban('["make clean", "git"]') + lint, [AGENTS])
    expect(rules).toHaveLength(2)
    expect(warnings).toEqual([
      { line: 1, message: expect.stringContaining('passing examples of the rule at line 8') },
      { line: 1, message: expect.stringContaining('everyday calls: ["git status"]') },
    ])
  })
})

describe('a proposed rule', () => {
  it('holds nothing until it is promoted, even from the owner, and is then not proposed again', async () => {
    const memory = await openMemory()
    const [{ items: [item] = [] } = {}] = await propose(memory, ban('"make clean"', `Working here … ${BAN}`))
    expect(item).toMatchObject({
      status: 'candidate',
      evidence: [{ lead: 'Working here', quote: BAN, file: 'AGENTS.md', line: 4 }],
      examples: [{ expect: 'hold' }, { expect: 'pass' }],
    })
    expect(await verdict(memory, 'make clean')).toBe('pass')
    await memory.review(item?.id ?? '', 'promote')
    const call = { tool: 'Bash', input: { command: 'make clean' }, session: 'later' }
    expect(await memory.check(call)).toMatchObject({ message: expect.stringContaining(`Working here … ${BAN}`) })
    expect(await propose(memory, ban('"make clean"'))).toMatchObject([{ enforcedAs: item?.id, items: [] }])
  })

  it.for([
    ['Avoid `make clean`\nas it is slow.', undefined],
    ['- Avoid\n  `make clean`\n- Be kind', true],
  ] as const)('must go on ending its line only if it ends a block: %j', async ([text, endsLine]) => {
    const [rule] = await propose(await openMemory(), ban('"make clean"', 'Avoid `make clean`'), { ...AGENTS, text })
    expect(rule?.items[0]?.evidence[0]?.endsLine).toBe(endsLine)
  })

  it("takes the place of the patterns' candidate and of its own earlier form, also after another reading", async () => {
    const memory = await openMemory()
    await memory.ingestInstructions(AGENTS)
    expect(await boundCandidates(memory, BAN)).toMatchObject([{ extractor: expect.stringMatching(/^rules/) }])
    await propose(memory, ban('"make clean"'))
    await propose(memory, ban('["make clean", "make distclean"]'))
    await memory.ingestInstructions(AGENTS)
    await memory.rebuild()
    expect(await boundCandidates(memory, BAN)).toMatchObject([
      { bindings: [{ when: ['make clean', 'make distclean'] }] },
    ])
    expect(await boundCandidates(memory, LINT)).toHaveLength(1)
  })

  it('changes an active item only through a review, and stays rejected or forgotten', async () => {
    const memory = await openMemory()
    await memory.ingestInstructions(AGENTS)
    const [old] = await boundCandidates(memory, BAN)
    const active = await memory.review(old?.id ?? '', 'promote')
    const wider = ban('["make clean", "make distclean"]')
    const id = (await propose(memory, wider))[0]?.items[0]?.id ?? ''
    expect(await memory.knowledge({ status: 'active' })).toEqual([active])
    await memory.review(id, 'promote')
    expect(await memory.knowledge({ status: 'active' })).toMatchObject([{ id }])
    await memory.review(id, 'reject')
    expect(await propose(memory, wider)).toMatchObject([{ items: [{ id, status: 'rejected' }] }])
    await memory.forget(id)
    expect(await propose(memory, wider)).toMatchObject([{ items: [] }])
  })

  it("is limited to a nested file's folder, and a global file's goes to the user's scope", async () => {
    const memory = await openMemory()
    const nested = { ...AGENTS, file: 'api/AGENTS.md' }
    const { errors } = await verifyProposals(ban('"make clean"'), [nested])
    expect(errors).toMatchObject([{ message: expect.stringContaining('only for work on api/**') }])
    const there = entry(BAN, '{ when = "make clean" }', '"cd api && make clean"', '"make clean"')
    expect(await propose(memory, there, nested)).toMatchObject([{ items: [{ bindings: [{ within: ['api/**'] }] }] }])
    const global = { ...AGENTS, file: '/home/me/.codex/AGENTS.md', global: true }
    const [rule] = await propose(memory, `${lint}source = "${global.file}"`, global)
    expect(rule?.items[0]?.scope).toBe(userScope('local'))
  })

  it('is verified again by the memory, which stores all or nothing', async () => {
    const memory = await openMemory()
    const [good] = (await verifyProposals(lint, [AGENTS])).rules
    for (const [change, message] of [
      [{ quote: 'Run the linter.' }, 'Rule 2: AGENTS.md does not have its quote'],
      [{ bindings: [{ type: 'forbid', command: 'ls' }] }, 'Rule 2: Example 1'],
    ] as const)
      await expect(memory.proposeRules({ ...AGENTS, rules: [good, { ...good, ...change }] as never })).rejects.toThrow(
        message,
      )
    expect(await memory.knowledge({ status: 'candidate' })).toEqual([])
  })
})

describe('a model behind an API', () => {
  const writer = (baseUrl: string, maxCalls?: number) => new RuleWriter({ baseUrl, maxCalls, env: {} })

  it('is taught by the skill, sees no secret, and gets one more request with its errors', async () => {
    const wrong = ban('"make purge"')
    const replies = [
      `Here:\n\`\`\`toml\n${lint}${wrong}${ban('"make"', 'Unwritten.')}\`\`\``,
      ban('"make clean"') + ban('"make clean"', 'Unwritten.'),
    ]
    const { url, requests } = await modelServer(() => replies.shift() ?? null)
    const memory = await openMemory()
    const run = await writer(url).propose(memory, [{ ...AGENTS, text: `${AGENTS.text}\nPASSWORD=hunter2hunter2\n` }])
    expect(run).toMatchObject({
      calls: 2,
      rules: [LINT, BAN].map((quote) => ({ quote, items: [{ status: 'candidate', extractor: 'skill/1:default' }] })),
      errors: [{ file: 'AGENTS.md', message: expect.stringContaining('in no instruction file') }],
    })
    expect(requests[0]?.body.messages[0]?.content).toContain('## Stay narrow')
    expect(requests[1]?.question).toContain(`quote = "${BAN}"\n  Example 1: It expects "hold"`)
    expect(JSON.stringify(requests)).not.toContain('hunter2')
  })

  it('keeps the whole entries of a reply that is cut off, and stops at the cap', async () => {
    const { url } = await modelServer(() => ({ cutOff: `${lint}[[rules]]\nquote = "Nev` }))
    const run = await writer(url, 1).propose(await openMemory(), [AGENTS, { ...AGENTS, file: 'CLAUDE.md' }])
    expect(run).toMatchObject({ calls: 1, rules: [{ quote: LINT }], stopped: { kind: 'cap' } })
  })

  it('reads a long file in parts', async () => {
    const { url, requests } = await modelServer(() => 'NONE')
    const text = `# One\n${'Some words.\n'.repeat(1000)}# Two\n${'More words.\n'.repeat(1000)}`
    expect(await writer(url).propose(await openMemory(), [{ ...AGENTS, text }])).toMatchObject({
      rules: [],
      errors: [],
    })
    expect(requests.map(({ question }) => /<file>\n(.*)/.exec(question)?.[1])).toEqual(['# One', '# Two'])
  })
})
