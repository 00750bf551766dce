import type { Result } from '../../../events/call.js'
import { type JsonObject, keywordOf, nameOf, objectOf, objectsOf, outputOf, stringOf } from '../../fields.js'
import type { LogCollector } from '../collector.js'
import { derivedId } from '../ids.js'
import { noOutcome, unlessSucceeded } from '../output/result.js'
import { SpanBuffer } from '../traces/buffer.js'
import { givenTo, returnedBy } from '../traces/langchain.js'
import { messagesIn } from '../traces/messages.js'
import { raised } from '../traces/outcome.js'
import { periodOf, type Span, type ToolRun } from '../traces/span.js'
import { decoded, isEmptyObject, snakeCased, threadIn } from '../traces/values.js'
import type { LogFormat } from './format.js'

const REMEDY = "unset LANGSMITH_HIDE_INPUTS and the client's hide_inputs, and export the runs with their inputs"
/** Python's stack follows the message at once, and JavaScript's follows a blank line and the message again. */
const STACK = /(?<!^)Traceback \(most recent call last\):|\n\n\w{0,60}(?:Error|Exception)\b[^\n]{0,2000}\n {4}at /
/** How Python prints an exception with one argument. */
const PYTHON_REPR = /^(\w{1,80})\((['"])(.{0,10000})\2\)$/s

/** LangSmith's runs: one a record, in a page of its API, or nested under `child_runs`. */
export const langSmithFormat: LogFormat = {
  name: 'langsmith',
  seekable: false,
  recognises: (record) => runsIn(record).length > 0,
  // Without its type, a run that holds messages would pass for LangGraph's state.
  keeps: (record) => 'inputs' in record && 'id' in record,
  reader(log) {
    const buffer = new SpanBuffer(log)
    const read = (record: JsonObject, parent?: Span): void => {
      const run = snakeCased(record)
      const span = spanOf(run, parent, log)
      buffer.add(span)
      for (const child of objectsOf(run.child_runs)) read(child, span)
    }
    return {
      read(record) {
        const runs = runsIn(record)
        if (runs.length === 0) log.addProblem('a run with no "run_type"')
        for (const run of runs) read(run)
      },
      end: () => buffer.end(),
    }
  },
}

function runsIn(record: JsonObject): JsonObject[] {
  return [record, ...objectsOf(record.runs)].filter(
    ({ run_type, runType }) => typeof (run_type ?? runType) === 'string',
  )
}

function spanOf(run: JsonObject, parent: Span | undefined, log: LogCollector): Span {
  const type = keywordOf(run.run_type)
  const extra = snakeCased(decoded(run.extra))
  const metadata = objectOf(extra.metadata ?? run.metadata ?? run.custom_metadata)
  const callId = nameOf(extra.tool_call_id ?? metadata.lc_tool_call_id)
  return {
    id: nameOf(run.id ?? run.run_id) ?? derivedId(run),
    parent: nameOf(run.parent_run_id) ?? parent?.id,
    trace: nameOf(run.trace_id) ?? parent?.trace,
    // A run's own `session_id` is that of its project.
    session: threadIn(metadata) ?? nameOf(run.thread_id),
    isModel: type === 'llm' || type === 'chat_model',
    tool: type === 'tool' ? toolRun(run, callId) : undefined,
    input: type === 'tool' ? [] : messagesIn(run.inputs),
    output: type === 'tool' ? [] : messagesIn(run.outputs),
    remedy: REMEDY,
    place: log.place,
    ...periodOf(run.start_time, run.end_time),
  }
}

function toolRun(run: JsonObject, callId: string | undefined): ToolRun {
  const [inputs, outputs] = [decoded(run.inputs), decoded(run.outputs)]
  // What is no object is recorded under these names, and so is JSON text from JavaScript.
  const given = givenTo(soleField(inputs, 'input') ?? inputs)
  const hasOutput = outputs != null && !isEmptyObject(outputs)
  const returned = hasOutput ? returnedBy(soleField(outputs, 'output') ?? outputs) : undefined
  const result = failureOf(run, returned?.result?.output ?? '') ?? returned?.result
  return { name: stringOf(run.name), id: callId ?? given.id ?? returned?.id, input: given.input, result }
}

function soleField(value: unknown, name: string): unknown {
  return Object.keys(objectOf(value)).length === 1 ? objectOf(value)[name] : undefined
}

/** The result of a run that raised an error, or has not ended. */
function failureOf({ error, status, end_time }: JsonObject, output: string): Result | undefined {
  if (unlessSucceeded({ error }, '')) return raised(messageIn(outputOf(error)))
  return unlessSucceeded({ status }, output) ?? (end_time === null && output === '' ? noOutcome() : undefined)
}

function messageIn(error: string): string {
  const [message = ''] = error.split(STACK, 1)
  const [, type, , text] = PYTHON_REPR.exec(message.trim()) ?? []
  return text ? `${type}: ${text.replace(/\\(['"\\n])/g, (_, escaped) => (escaped === 'n' ? '\n' : escaped))}` : message
}
