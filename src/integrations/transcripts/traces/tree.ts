import { isUniqueId } from '../../../events/call.js'
import { isRecord } from '../../../events/json.js'
import { contentHash } from '../ids.js'
import { betterResult } from './outcome.js'
import type { Span, ToolRun } from './span.js'

/** A span, with what follows from the spans above it. */
export interface TreeSpan extends Span {
  /** The tool's span that it is under. A model there is a subagent, whose prompt is no person's. */
  under?: TreeSpan
  /** A span above it has the user's words. Further in, a program has written them into its own prompts. */
  isPrompted?: boolean
  /** The span names the session itself, so no span that is exported later can change it. */
  namesSession: boolean
}

/** A trace's spans in the order in which they started, with one span for each call of a tool. */
export function arrange(spans: readonly Span[]): TreeSpan[] {
  const byId = new Map(spans.map((span) => [span.id, span]))
  const placed = new Map<string | undefined, TreeSpan>()
  for (const span of spans) {
    const chain = new Set<Span>()
    for (
      let next: Span | undefined = span;
      next && !placed.has(next.id) && !chain.has(next);
      next = byId.get(next.parent ?? '')
    )
      chain.add(next)
    for (const each of [...chain].reverse()) placed.set(each.id, below(placed.get(each.parent), each))
  }
  return withoutCopies([...placed.values()].sort((one, other) => one.start - other.start))
}

function below(parent: TreeSpan | undefined, span: Span): TreeSpan {
  const under = parent?.tool ? parent : parent?.under
  return {
    ...span,
    under,
    // A subagent may have a conversation of its own, but it works in its parent's session.
    session: under ? under.session : (span.session ?? parent?.session),
    namesSession: !under && span.session !== undefined,
    isPrompted: parent?.isPrompted || parent?.input.some(({ role }) => role === 'user'),
  }
}

/** A copy starts with its original, so only the calls of one parallel batch can come between them. */
const COPY_WITHIN_CALLS = 64

/** Two instrumentations may each write a span for one call. */
function withoutCopies(spans: TreeSpan[]): TreeSpan[] {
  const recent: { span: TreeSpan; tool: ToolRun }[] = []
  return spans.filter((span) => {
    const { tool } = span
    if (!tool) return true
    const original = recent.findLast((earlier) => isCopy(span, earlier.span))?.tool
    if (!original) {
      if (recent.push({ span, tool }) > COPY_WITHIN_CALLS) recent.shift()
      return true
    }
    original.id ??= tool.id
    original.input = betterInput(original.input, tool.input)
    original.result = betterResult(original.result, tool.result)
    return false
  })
}

function isCopy(span: TreeSpan, earlier: TreeSpan): boolean {
  const [one = {}, other = {}] = [span.tool, earlier.tool]
  const isNested = span.under === earlier || span.under?.under === earlier
  if (!isNested && span.start >= earlier.end) return false
  if (one.id && other.id && (one.id !== other.id || isUniqueId(one.id))) return one.id === other.id
  return one.name === other.name && !conflicts(one.input, other.input) && (isNested || span.library !== earlier.library)
}

/** Whether two inputs are both known in full, and differ. */
export function conflicts(one: unknown, other: unknown): boolean {
  return isRecord(one) && isRecord(other) && !isSameInput(one, other)
}

/** A tool with one parameter may have only that parameter's value on its span. */
export function isSameInput(one: unknown, other: unknown): boolean {
  const bare = (input: unknown): unknown =>
    isRecord(input) && Object.keys(input).length === 1 ? Object.values(input)[0] : input
  return isRecord(one) === isRecord(other)
    ? contentHash(one) === contentHash(other)
    : contentHash(bare(one)) === contentHash(bare(other))
}

/** The first, unless only the second has the names of the parameters. */
export function betterInput(first: unknown, second: unknown): unknown {
  return isRecord(second) && !isRecord(first) ? second : (first ?? second)
}
