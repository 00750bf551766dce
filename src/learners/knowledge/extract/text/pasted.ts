import type { Line } from './lines.js'

/** What gives a line away shows at its start, so no more than this is examined. */
const HEAD_CHARS = 200

const OUTPUT = [
  /^\W{0,3}(?:\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:|\d\d:\d\d:\d\d|[A-Z][a-z]{2} [ \d]\d \d\d:)/,
  /^\W{0,4}(?:ERROR|WARN|INFO|DEBUG|TRACE|FATAL|FAIL(?:ED)?|PASS(?:ED)?)\b|^\[(?:error|warn(?:ing)?|info|debug|notice)\]/,
  /^(?:npm (?:ERR!|WARN|warn|error|notice)|(?:error|fatal|hint|warning|panic|remote|usage|help)(?:\[\w+\]| TS\d+)?: )/,
  /^(?:[\w.]{0,80}(?:Error|Exception|[a-z]Warning): |Traceback \(|Caused by: |goroutine \d|E {3})/,
  /^(?:at \S.{0,160}:\d+|File ".{1,160}", line \d|[\w./\\-]{1,120}[:(]\d+[:,)])/,
  /^(?:[$❯➜] |>>> |[\w.-]{1,40}@[\w.-]{1,40}[: ]|[│┃├└╭╰┌⎿⏺✓✗✕×]|\d{1,6}(?:→| ?\| |\t))/,
]
const CODE = [
  /^(?:\/\/|\/\*|\*\/|#!|#include|"""|[}\])]{1,4}[;,]?$|"[\w-]{1,60}": |\{")/,
  /^(?:import .{1,160}['"];?$|import [\w.]+$|from [\w.]+ import |(?:export )?(?:const|let|var) \w+ ?[=:]|package \w+$)/,
  /^(?:(?:async |export |pub )?(?:def|func|fn|function) [\w(]{1,60}[( ]|class \w+[(:]|(?:if|for|while) \(.{0,160}\) ?\{)/,
  /^(?:[\w.[\]]{1,60} [:+]?= \S|(?:return |throw new |raise |await )?[\w.]{1,60}\(.{0,160}\)[;,]?$)|\) ?\{$/,
]
const DIFF_OPENING = /^(?:diff --git |@@ -\d|--- a\/|\+\+\+ b\/)/
const DIFF_BODY = /^(?:[-+ @\\]|index |new file|$)/

function isMachineMade({ text }: Line): boolean {
  const head = text.trimStart().slice(0, HEAD_CHARS)
  return OUTPUT.some((pattern) => pattern.test(head)) || CODE.some((pattern) => pattern.test(head))
}

/**
 * Marks logs, code, diffs and stack traces that were pasted without a fence. A line that reads like prose is part of
 * the paste when it lies between two machine-made lines of one paragraph, or hangs indented under one.
 */
export function withPastesMarked(lines: readonly Line[]): Line[] {
  const pasted = lines.map(() => false)
  let lastMachine: number | undefined
  let inDiff = false
  lines.forEach((line, index) => {
    inDiff = line.origin === 'prose' && (DIFF_OPENING.test(line.text) || (inDiff && DIFF_BODY.test(line.text)))
    if (line.origin !== 'prose' || !line.text) lastMachine = undefined
    else if (inDiff || isMachineMade(line) || (pasted[index - 1] && /^(?:\s|# )/.test(line.text))) {
      const comment = lines[index - 1]?.text.trimStart().startsWith('# ') ? index - 1 : index
      pasted.fill(true, lastMachine ?? comment, index + 1)
      lastMachine = index
    } else if (line.text.startsWith('>')) pasted[index] = true
  })
  return lines.map((line, index) => (pasted[index] ? { ...line, origin: 'foreign' } : line))
}
