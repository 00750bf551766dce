import { randomUUID } from 'node:crypto'
import { digest } from '../../events/digest.js'
import { isRecord } from '../../events/json.js'
import type { ActionableAdvice } from '../../learners/failures/advice.js'
import { HoldError } from '../../learners/failures/guard.js'
import { outputWithNote, rethrowWithNote, valueWithNote } from './notes.js'
import { createWatcher, runWatched, type WrapOptions } from './watcher.js'

export { HoldError, type WrapOptions }

/** The slice of the SDK's `RunContext` that is read. */
export interface RunContext {
  context: unknown
  isToolApproved?(call: { toolName: string; callId: string }): boolean | undefined
}

interface CallDetails {
  toolCall?: { name: string; callId: string; arguments?: string }
  signal?: AbortSignal
}

/** What the SDK tells a tool about its call. */
export interface AgentsCallContext extends CallDetails {
  runContext?: RunContext
}

/** The slice of what `tool` takes, and of what it makes. */
interface Definition {
  name?: string
  outputSchema?: unknown
  execute(input: unknown, runContext?: RunContext, details?: CallDetails): unknown
  errorFunction?: ((runContext: RunContext, error: unknown, details?: CallDetails) => unknown) | null
}

interface Tool {
  name: string
  invoke(runContext: RunContext | undefined, input: string): Promise<unknown>
}

type MakeTool = (definition: Definition & Record<string, unknown>) => Tool

const NO_PARAMETERS = { type: 'object', properties: {}, required: [], additionalProperties: false }
const sessionsOfRuns = new WeakMap<RunContext, string>()

/**
 * The OpenAI Agents SDK's own `tool`, making tools that are checked before they run and recorded after. It is `tool`
 * that is wrapped because a finished tool hides its errors.
 *
 * ```ts
 * const tool = withHardwon(agents.tool)
 * ```
 */
export function withHardwon<Make extends (definition: never) => object>(
  tool: Make,
  options: WrapOptions<AgentsCallContext> = {},
): Make {
  if (typeof tool !== 'function')
    throw new TypeError("withHardwon takes the SDK's `tool` function, not tools that it has made.")
  const make = tool as unknown as MakeTool
  const watch = createWatcher(options, sessionOf)

  const makeWatched: MakeTool = (definition) => {
    const { execute, errorFunction, outputSchema } = definition
    // With an output schema, text reaches the model only through the tool's own `errorFunction`.
    const isTyped = outputSchema !== undefined
    const holdable = !isTyped || Boolean(errorFunction)
    const notesOfCalls = new WeakMap<object, ActionableAdvice>()

    const made = make({
      ...definition,
      name: definition.name || execute.name,
      execute: (input, runContext, details) => {
        const context = { runContext, ...details }
        return runWatched(() => watch({ tool: made.name, input, id: details?.toolCall?.callId, context, holdable }), {
          signal: details?.signal,
          run: () => execute.call(definition, input, runContext, details),
          held(hold) {
            if (isTyped) throw new HoldError(hold)
            return hold.message
          },
          noteValue: (value, note) => (isTyped ? value : answerWithNote(value, note)),
          async noteError(error, note) {
            if (isTyped && errorFunction) rethrowWithNote(error, note)
            if (!isTyped && errorFunction === undefined)
              return valueWithNote(await defaultAnswer(make, made.name, error, runContext), note)
            if (!isTyped && details) notesOfCalls.set(details, note)
            throw error
          },
        })
      },
      errorFunction:
        errorFunction &&
        (async (runContext, error, details) => {
          const answer = await errorFunction(runContext, error, details)
          const note = details && notesOfCalls.get(details)
          return note ? valueWithNote(answer, note) : answer
        }),
    })
    return made
  }
  return makeWatched as unknown as Make
}

/** The SDK sends text, images and files as parts, and drops any other field of theirs. */
function answerWithNote(value: unknown, note: ActionableAdvice): unknown {
  const parts = [value].flat()
  const areParts = parts.length > 0 && parts.every((part) => isRecord(part) && isPart(part))
  return areParts ? [...parts, { type: 'text', text: note.message }] : outputWithNote(value, note)
}

function isPart(part: Record<string, unknown>): boolean {
  return part.type === 'text' || part.type === 'image' || part.type === 'file'
}

/** The SDK's default answer to an error. It is not exported, so it is taken from a tool that only throws the error. */
function defaultAnswer(make: MakeTool, name: string, error: unknown, runContext?: RunContext): Promise<unknown> {
  const standIn = make({ name, description: name, parameters: NO_PARAMETERS, execute: () => Promise.reject(error) })
  return standIn.invoke(runContext, '{}')
}

/** One run is one session. */
function sessionOf({ runContext, toolCall }: AgentsCallContext): string | undefined {
  if (!runContext || !toolCall) return undefined
  // A run that waited for approval resumes with a new context, perhaps in another process. Its repeat must still run,
  // and other callers' approved calls must not share its session, so the session is named after the call.
  if (runContext.isToolApproved?.({ toolName: toolCall.name, callId: toolCall.callId }))
    return `approved ${digest(toolCall.name, JSON.parse(toolCall.arguments || '{}'))}`
  const session = sessionsOfRuns.get(runContext) ?? randomUUID()
  sessionsOfRuns.set(runContext, session)
  return session
}
