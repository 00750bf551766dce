import fc from 'fast-check'
import type { Memory } from '../../src/index.js'

const CALLS = [
  ['python a.py', 'bash: python: command not found'],
  ['python3 a.py', 'Traceback (most recent call last):'],
  ['cat src/a.yml', 'cat: src/a.yml: No such file or directory'],
  ['cat src/a.yaml', 'cat: src/a.yaml: No such file or directory'],
  ['touch src/a.yml', 'touch: Permission denied'],
  ['npm test', 'sh: 1: vitest: not found'],
  ['npm install', 'ECONNRESET'],
  ['./deploy now', 'it broke'],
] as const
const PHRASES = ['check my balance', 'what is my balance', 'cancel my order'] as const
const STATEMENTS = ['Use pnpm, not npm.', 'We deploy on Tuesdays.'] as const

const source = fc.constantFrom('local', 'local', 'local', 'ci', 'stranger')
const call = fc.record({
  which: fc.constantFrom(...CALLS),
  session: fc.constantFrom('a', 'b'),
  cwd: fc.constantFrom('/work/a', '/work/b'),
  id: fc.option(fc.constantFrom('1', '2', '3'), { nil: undefined }),
  minute: fc.nat(200),
  source,
})

/** Things that teach, out of order, from several sources, with repeats and poorer copies. */
export const teaching = fc.oneof(
  { weight: 8, arbitrary: fc.record({ act: fc.constant('record'), call, ok: fc.boolean(), inferred: fc.boolean() }) },
  { weight: 2, arbitrary: fc.record({ act: fc.constant('check'), call }) },
  {
    weight: 2,
    arbitrary: fc.record({
      act: fc.constant('teach'),
      text: fc.constantFrom(...PHRASES),
      intent: fc.constantFrom('x', 'x', 'y'),
      source,
    }),
  },
  { weight: 1, arbitrary: fc.record({ act: fc.constant('remember'), text: fc.constantFrom(...STATEMENTS), source }) },
  { weight: 1, arbitrary: fc.record({ act: fc.constant('mute') }) },
)

/** The owner's controls. */
export const control = fc.oneof(
  fc.record({ act: fc.constant('report'), verdict: fc.constantFrom('good', 'good', 'bad') }),
  fc.record({
    act: fc.constantFrom('freeze', 'resume', 'resume', 'admit', 'checkpoint', 'rollback', 'undo', 'forget'),
  }),
)

type ValueOf<Arbitrary> = Arbitrary extends fc.Arbitrary<infer Value> ? Value : never
type Step = ValueOf<typeof teaching> | ValueOf<typeof control>

const callOf = ({ which: [command], minute, ...rest }: Extract<Step, { act: 'check' }>['call']) => ({
  tool: 'Bash',
  input: { command },
  at: new Date(Date.UTC(2026, 0, 1, 0, minute)).toISOString(),
  ...rest,
})

export async function play(memory: Memory, steps: Step[]) {
  for (const step of steps) {
    // A refusal, such as a rollback with no checkpoint, changes nothing.
    await perform(memory, step).catch((error) => (error.name === 'InputError' ? undefined : Promise.reject(error)))
  }
}

async function perform(memory: Memory, step: Step) {
  const firstRule = async () => (await memory.rules())[0]?.id ?? ''
  switch (step.act) {
    case 'record':
      return memory.record(callOf(step.call), {
        ok: step.ok,
        inferred: step.inferred,
        output: step.ok ? '' : step.call.which[1],
      })
    case 'check':
      return memory.check(callOf(step.call))
    case 'teach':
      return memory.teach(step)
    case 'remember':
      return memory.with({ source: step.source }).remember({ text: step.text })
    case 'mute':
    case 'forget':
      return memory[step.act](await firstRule())
    case 'report':
      return memory.trust.report('ci', step.verdict)
    case 'admit':
      return memory.trust.admit('stranger')
    case 'checkpoint':
    case 'rollback':
      return memory[step.act]('mark')
    case 'undo':
      return memory.undoRollback()
    default:
      return memory[step.act]()
  }
}

/** All that a memory shows of what it has learned. */
export async function learnedBy(memory: Memory) {
  const { events, store, state, ...status } = await memory.status()
  const probe = (command: string) =>
    memory.preview({ tool: 'Bash', input: { command }, session: 'a', cwd: '/work/a', at: '2026-01-01T03:00:00Z' })
  return {
    status,
    rules: await Promise.all((await memory.rules()).map(({ id }) => memory.why(id))),
    advice: await Promise.all(CALLS.map(([command]) => probe(command))),
    intents: await Promise.all(PHRASES.map((text) => memory.respond(text))),
    knowledge: await memory.knowledge(),
  }
}
