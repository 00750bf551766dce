// A shell that lacks a program, memories that know it, and a scripted model for the AI SDK and Mastra.
import { randomUUID } from 'node:crypto'
import { simulateReadableStream } from 'ai'
import { MockLanguageModelV3 } from 'ai/test'
import { open } from 'hardwon'
import { z } from 'zod'

export const BAD = { command: 'pyhton app.py' }
export const GOOD = { command: 'python3 app.py' }
export const NOT_FOUND = 'sh: 1: pyhton: not found'
export const HOLD = /Hardwon held this call: `pyhton` .* `python3` worked instead/
export const NOTE = /Hardwon note: `pyhton` .* `python3` worked instead/
export const COMMAND = z.object({ command: z.string() })
export const FORECAST = z.strictObject({
  city: z.string(),
  days: z.number().optional(),
  unit: z.enum(['celsius', 'fahrenheit']).optional(),
})
/** Calls that are refused, with the claim of the rule that each should make. */
export const REFUSED = [
  [['forecast', { days: 2 }], 'tool `forecast` without `city` is refused'],
  [['forecast', { city: 'Oslo', days: 'two' }], '`forecast days as string` has the wrong type'],
  [['forecast', { city: 'Oslo', lang: 'nb' }], '`forecast lang` is not accepted'],
  [['forecast', { city: 'Oslo', unit: 'kelvin' }], '`forecast unit=kelvin` is not valid'],
  [['weather', { city: 'Oslo' }], 'tool `weather` is not available'],
]

export const shell = ({ command }) =>
  command.startsWith('pyhton ') ? { exitCode: 127, stderr: NOT_FOUND } : { exitCode: 0, stdout: 'ran' }

export async function openMemory(t, options) {
  const memory = await open({ store: ':memory:', scope: 'test', probes: false, ...options })
  t.after(() => memory.close())
  return memory
}

export async function taughtMemory(t, options) {
  const memory = await openMemory(t, options)
  const call = { tool: 'shell', session: 'earlier' }
  await memory.record({ ...call, input: BAD }, { ok: false, exitCode: 127, output: NOT_FOUND })
  await memory.record({ ...call, input: GOOD }, { ok: true, exitCode: 0 })
  return memory
}

export const keepRule = (memory, binding) =>
  memory.remember({ text: 'Our team does it this way.', bindings: [{ type: 'check', ...binding }] })

export const claims = async (memory) => (await memory.rules()).map(({ claim }) => claim)

/** Each hold's outcome on one line, the oldest first. */
export const outcomes = async (memory) =>
  (await memory.log()).holds.map(({ outcome: { kind, result = '' } }) => `${kind} ${result}`.trim()).reverse()

/** A model that takes one step a request: an input for the shell, a tool's name with its input, or the words of a reply. */
export function scripted(steps) {
  const prompts = []
  const usage = { inputTokens: {}, outputTokens: {} }
  const next = ({ prompt }) => {
    const step = steps[prompts.push(prompt) - 1] ?? 'Done.'
    const finishReason = { unified: typeof step === 'string' ? 'stop' : 'tool-calls' }
    if (typeof step === 'string') return { part: { type: 'text', text: step }, finishReason }
    const [toolName, input] = Array.isArray(step) ? step : ['shell', step]
    return {
      part: { type: 'tool-call', toolCallId: randomUUID(), toolName, input: JSON.stringify(input) },
      finishReason,
    }
  }
  const model = new MockLanguageModelV3({
    async doGenerate(request) {
      const { part, finishReason } = next(request)
      return { content: [part], usage, warnings: [], finishReason }
    },
    async doStream(request) {
      const { part, finishReason } = next(request)
      const text = ['start', 'delta', 'end'].map((stage) => ({ type: `text-${stage}`, id: 'text', delta: part.text }))
      const chunks = [...(part.type === 'text' ? text : [part]), { type: 'finish', finishReason, usage }]
      return { stream: simulateReadableStream({ chunks }) }
    },
  })
  /** What the model was last shown of its calls. */
  const seen = () =>
    prompts
      .at(-1)
      .flatMap(({ role, content }) => (role === 'tool' ? content : []))
      .map(({ output: { type, value = type } }) => (typeof value === 'string' ? value : JSON.stringify(value)))
  return { model, prompts, seen }
}
