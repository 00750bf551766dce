import { posix } from 'node:path'
import type { Step } from '../part.js'

const FILE_PRINTER = /^(?:cat|bat|head|tail|less|sed|awk|[ef]?grep|rg|jq|yq|nl|diff|xxd|od|sort)$/
const DATA_PRINTER = /^(?:printenv\b|Get-Content\b|env$|git (?:show|diff|blame|grep)\b)/

/** Whether a command shows a file or the environment, so that its output is data and not a report on itself. */
export function printsData({ words, parts }: Step): boolean {
  if (DATA_PRINTER.test(words.join(' '))) return true
  const program = posix.basename(words.find((word) => word !== 'sudo') ?? '')
  return FILE_PRINTER.test(program) && parts.some(({ kind }) => kind === 'path' || kind === 'operand')
}
