// What a span's attributes mean under OpenTelemetry's GenAI conventions, OpenInference and the AI SDK's own names.
import type { Result } from '../../../events/call.js'
import { parseJson } from '../../../events/json.js'
import {
  type JsonObject,
  keywordOf,
  nameOf,
  objectOf,
  objectsOf,
  outputOf,
  parseArguments,
  stringOf,
} from '../../fields.js'
import type { ToolEvent } from '../formats/message-apis.js'
import { flagged, noOutcome, unlessSucceeded } from '../output/result.js'
import { givenTo, returnedBy } from './langchain.js'
import { messagesIn } from './messages.js'
import { raised } from './outcome.js'
import type { Span, ToolRun, TraceMessage } from './span.js'
import { decoded, isEmptyObject, snakeCased, threadIn } from './values.js'

/** A span, out of its encoding. */
export interface RawSpan {
  name: string
  library?: string
  attributes: JsonObject
  /** The attributes of the last event of each name. */
  events: Map<unknown, JsonObject>
  status: 'unset' | 'ok' | 'error' | 'unreadable'
  statusMessage?: string
}

// In each list the standard name comes first, and then those of OpenInference, the AI SDK, Pydantic AI, Google's ADK
// and OpenLLMetry.
const TOOL_NAME = ['gen_ai.tool.name', 'tool.name', 'ai.toolCall.name', 'traceloop.entity.name']
const CALL_ID = [
  'gen_ai.tool.call.id',
  'tool.id',
  'tool_call.id',
  'ai.toolCall.id',
  'traceloop.association.properties.lc_tool_call_id',
]
const ARGUMENTS = [
  'gen_ai.tool.call.arguments',
  'input.value',
  'ai.toolCall.args',
  'ai.toolCall.input',
  'tool_arguments',
  'gcp.vertex.agent.tool_call_args',
  'traceloop.entity.input',
]
const RESULT = [
  'gen_ai.tool.call.result',
  'output.value',
  'ai.toolCall.result',
  'ai.toolCall.output',
  'tool_response',
  'gcp.vertex.agent.tool_response',
  'traceloop.entity.output',
]
const INPUT = ['gen_ai.input.messages', 'input.value', 'ai.prompt.messages', 'ai.prompt', 'traceloop.entity.input']
const OUTPUT = ['gen_ai.output.messages', 'output.value', 'traceloop.entity.output']
const SESSION = ['gen_ai.conversation.id', 'session.id']
/** An application's metadata is one JSON attribute in OpenInference, and these prefixes elsewhere. */
const METADATA = /^(?:ai\.telemetry\.metadata|traceloop\.association\.properties|langsmith\.metadata)\./

const MODEL_OPERATION = /^(?:chat|text_completion|generate_content|llm)$|\.do(?:generate|stream)$/
/** What OpenInference writes in place of a value that it was told to hide. */
const REDACTED = '__REDACTED__'
/** An `error.type` that is an errno name, a SQLSTATE or an HTTP status, and not the name of a class. */
const ERROR_CODE = /^[A-Z\d][A-Z\d_]{2,40}$/

/** Undefined for a span that is not about a model, an agent or a tool. */
export function meaningOf(span: RawSpan): Pick<Span, 'isModel' | 'tool' | 'input' | 'output' | 'remedy'> | undefined {
  const { attributes } = span
  const kinds = ['gen_ai.operation.name', 'openinference.span.kind', 'ai.operationId', 'traceloop.span.kind']
    .map((name) => keywordOf(attributes[name]))
    .filter((kind) => kind !== undefined)
  const remedy = remedyFor(span)
  const namesTool = kinds.length === 0 && ('gen_ai.tool.name' in attributes || 'ai.toolCall.name' in attributes)
  if (namesTool || kinds.some((kind) => kind === 'execute_tool' || kind === 'tool' || kind === 'ai.toolcall'))
    return { tool: toolRun(span), input: [], output: [], remedy }
  const isModel =
    kinds.length === 0 ? 'gen_ai.request.model' in attributes : kinds.some((kind) => MODEL_OPERATION.test(kind))
  if (!isModel && kinds.length === 0) return undefined
  const content = { ...span.events.get('gen_ai.client.inference.operation.details'), ...attributes }
  const input = firstFilled(listed(content, /^(?:llm\.input_messages|gen_ai\.prompt)\./), content, INPUT)
  const replies = [...listed(content, /^(?:llm\.output_messages|gen_ai\.completion)\./), ...aiSdkReply(content)]
  return { isModel, input, output: firstFilled(replies, content, OUTPUT), remedy }
}

export function sessionIn(attributes: JsonObject): string | undefined {
  const prefixed = Object.entries(attributes).filter(([name]) => METADATA.test(name))
  const metadata = Object.fromEntries(prefixed.map(([name, value]) => [name.replace(METADATA, ''), value]))
  return nameOf(firstOf(attributes, SESSION)) ?? threadIn(metadata) ?? threadIn(decoded(attributes.metadata))
}

function remedyFor({ attributes, library = '' }: RawSpan): string {
  if ('ai.operationId' in attributes) return "set recordInputs and recordOutputs in the AI SDK's telemetry settings"
  if ('openinference.span.kind' in attributes) return 'unset OPENINFERENCE_HIDE_INPUTS and OPENINFERENCE_HIDE_OUTPUTS'
  if (library === 'pydantic-ai') return "set include_content=True in Pydantic AI's InstrumentationSettings"
  if (Object.keys(attributes).some((name) => name.startsWith('traceloop.'))) return 'set TRACELOOP_TRACE_CONTENT=true'
  return (
    'record gen_ai.tool.call.arguments and gen_ai.tool.call.result, which are opt-in: set ' +
    'OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY and OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental, ' +
    'or recordInputs and recordOutputs in the AI SDK'
  )
}

function toolRun(span: RawSpan): ToolRun {
  const { attributes, events } = span
  const given = givenTo(argumentsIn(firstOf(attributes, ARGUMENTS) ?? events.get('gen_ai.tool.message')?.content))
  const output = outputIn(firstOf(attributes, RESULT) ?? events.get('gen_ai.choice')?.message)
  const returned = output === undefined ? undefined : returnedBy(output)
  const { lc_tool_call_id } = objectOf(decoded(attributes.metadata))
  return {
    name: stringOf(firstOf(attributes, TOOL_NAME) ?? span.name.replace(/^(?:execute_tool|ai\.toolCall) ?/, '')),
    id: nameOf(firstOf(attributes, CALL_ID) ?? lc_tool_call_id) ?? given.id ?? returned?.id,
    input: given.input,
    result: resultOf(span, returned?.result),
  }
}

function argumentsIn(recorded: unknown): unknown {
  const value = decoded(recorded)
  // JSON that does not parse was cut at the limit on an attribute's length.
  if (typeof value === 'string') return /^\{\s*"/.test(value) ? undefined : value
  // OpenLLMetry records all that LangChain's callback was given, or a function's parameters.
  const { input_str, inputs, args, kwargs } = objectOf(value)
  if (input_str !== undefined) return inputs ?? objectOf(kwargs).inputs ?? input_str
  return Array.isArray(args) && args.length === 0 && kwargs ? kwargs : value
}

function outputIn(recorded: unknown): unknown {
  // The AI SDK writes even text as JSON, and OpenLLMetry adds the other parameters of LangChain's callback.
  if (typeof recorded === 'string' && recorded.startsWith('"')) return parseJson(recorded) ?? recorded
  const { output, kwargs } = objectOf(decoded(recorded))
  return kwargs && output !== undefined ? output : recorded
}

function resultOf({ attributes, events, status, statusMessage }: RawSpan, returned?: Result): Result | undefined {
  const output = returned?.output ?? ''
  if (status === 'unreadable' || 'pydantic_ai.tool.deferral.name' in attributes) return noOutcome(output)
  // An exception on a span that is then marked as OK was dealt with.
  const exception = status === 'ok' ? undefined : events.get('exception')
  const details = { ...attributes, ...exception }
  const type = nameOf(attributes['error.type'])
  const message = stringOf(details['exception.message'])
  if (status === 'error' || type || exception || (message && status !== 'ok')) {
    const result = raised(message ?? statusMessage ?? output, stringOf(details['exception.type']) ?? type)
    const isExit = returned?.exitCode !== undefined && !returned.ok
    return isExit ? returned : { ...result, code: type && ERROR_CODE.test(type) ? type : undefined }
  }
  const stated = unlessSucceeded({ status: attributes['gen_ai.tool.status'] }, output)
  if (stated || returned) return stated ?? returned
  const isHidden = RESULT.some((name) => attributes[name] === REDACTED)
  return status === 'ok' && !isHidden ? { ...flagged(true, ''), inferred: true } : undefined
}

function firstOf(attributes: JsonObject, names: readonly string[]): unknown {
  return names.map((name) => attributes[name]).find((value) => value != null && value !== REDACTED)
}

/** The messages of the first attribute that holds any. The `listed` ones have lost their error flags, so they come last. */
function firstFilled(listed: TraceMessage[], attributes: JsonObject, names: readonly string[]): TraceMessage[] {
  for (const name of names) {
    const messages = messagesIn(attributes[name])
    if (messages.length > 0) return messages
  }
  return listed
}

/** Messages that are spread over attributes such as `llm.input_messages.0.message.role`. */
function listed(attributes: JsonObject, prefix: RegExp): TraceMessage[] {
  return itemsOf(attributes, prefix).flatMap((fields) => {
    const calls = itemsOf(fields, /^tool_calls\./).map((call) => ({ ...call, type: 'tool_call' }))
    const content = fields.content ?? itemsOf(fields, /^contents\./)
    const isResult = keywordOf(fields.role) === 'tool'
    const response = isEmptyObject(content) ? undefined : outputOf(content)
    const result = { type: 'tool_call_response', id: fields.tool_call_id, name: fields.name, response }
    return messagesIn(
      isResult ? { role: 'tool', parts: [result] } : { role: fields.role ?? 'assistant', content, parts: calls },
    )
  })
}

/** An index, the names of wrappers, and the field. */
const ITEM_FIELD = /^(\d{1,6})\.(?:(?:message|message_content|tool_call|function)\.){0,2}(.+)$/

function itemsOf(attributes: JsonObject, prefix: RegExp): JsonObject[] {
  const items: Record<number, JsonObject> = {}
  for (const [name, value] of Object.entries(attributes)) {
    const [, index, field] = (prefix.test(name) && ITEM_FIELD.exec(name.replace(prefix, ''))) || []
    if (field && value !== REDACTED) items[Number(index)] = { ...items[Number(index)], [field]: value }
  }
  return Object.values(items)
}

function aiSdkReply(attributes: JsonObject): TraceMessage[] {
  const text = stringOf(attributes['ai.response.text']) ?? ''
  const toolEvents = objectsOf(decoded(attributes['ai.response.toolCalls'])).map((call): ToolEvent => {
    const { tool_call_id, tool_name, input, args } = snakeCased(call)
    return { type: 'call', id: nameOf(tool_call_id), tool: stringOf(tool_name), input: parseArguments(input ?? args) }
  })
  return text || toolEvents.length > 0 ? [{ role: 'assistant', text, toolEvents }] : []
}
