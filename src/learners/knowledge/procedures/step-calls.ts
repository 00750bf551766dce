// Finds the commands and tools that a procedure's step says to use.

import { listOf } from '../../../calls/bindings/expand.js'
import type { ActionPattern } from '../../../events/bindings.js'
import { commandsOf, isRunnable, type Name } from '../grammar/names.js'
import { oneOrMore } from '../grammar/phrases.js'
import { toTemplate } from '../grammar/tokens.js'

/** The calls that make up a step. It is done once all of them have succeeded. */
export interface StepCalls {
  calls: ActionPattern[]
  /** It is not for every time. */
  optional: boolean
}

const OPTIONAL = /\boptional/
const CONDITION = /\b(?:if|unless|when|whenever|as (?:needed|necessary)|first time|only (?:for|on))\b/
/** What follows is refused, an example, or for another time. */
const ASIDE =
  /\b(?:(?:not|never|don't)(?! skip| forget)|instead of|rather than|without|e\.g|such as|runs|which)\b[^,]*|\b(?:before|after)\b(?:(?! run | call )[^,])*/g
/** "`load_cart` — reads the basket" describes a part of a program, and asks for no call. */
const DESCRIBES = /^N0 [—:] [a-z]+[^s]s\b/
/** A script is also a file. */
const AS_FILE = /\b(?:edit|update|open|read|see|in|to|from) $/
const CLAUSE_END = /[;—]|(?<!e\.g)\. /

/** A name with underscores, which needs no backticks to stand out. */
const BARE_TOOL = /`[^`]*`|(?<![\w./-])([a-z][a-z\d]*(?:_+[a-z\d]+)+)(?![\w/-]|\.\w)/g
const CALLS = /\b(?:call|invoke) (?:the )?$/
const USES = /(?:^|\b(?:use|using|with|via|through|and|or|then)|[:(]) ?(?:the )?$/
const FIELD = /_(?:id|ids|key|url|name|date|at|type|code|number|path|dir|modules)$/

export function stepCalls(step: string): StepCalls {
  const names: Name[] = []
  const template = toTemplate(
    step.replace(BARE_TOOL, (found, tool) => (tool ? `\`${tool}\`` : found)),
    names,
  )
  if (names[0]?.kind === 'word' && DESCRIBES.test(template)) return { calls: [], optional: true }
  const clauses = template.split(CLAUSE_END)
  const callsIn = (some: string[]): ActionPattern[] => some.flatMap((clause) => clauseCalls(clause, names))
  // "If it fails: `npm ci`" and "If it fails. `npm ci`" also govern the clauses that follow.
  const conditional = clauses.findIndex((clause) => CONDITION.test(clause))
  const required = callsIn(conditional < 0 ? clauses : clauses.slice(0, conditional))
  if (required.length > 0) return { calls: required, optional: OPTIONAL.test(template) }
  return { calls: callsIn(clauses), optional: true }
}

function clauseCalls(clause: string, names: readonly Name[]): ActionPattern[] {
  const said = clause.replace(ASIDE, '').trim()
  const calls: ActionPattern[] = []
  for (const { 0: slot, 1: index, index: at } of said.matchAll(/N(\d+)/g)) {
    const name = names[Number(index)] as Name
    const before = said.slice(0, at)
    const last = calls.at(-1)
    if (name.kind === 'path' && AS_FILE.test(before)) continue
    const found = isRunnable(name)
      ? commandsOf(name.text).map(({ text }) => ({ run: text }))
      : toolCall(name, before, said.slice(at + slot.length), last)
    const [other] = found
    if (last && other && /\bor (?:run |call |use )?$/.test(before)) calls[calls.length - 1] = either(last, other)
    else calls.push(...found)
  }
  return calls
}

function toolCall({ kind, text }: Name, before: string, after: string, last?: ActionPattern): ActionPattern[] {
  if (kind !== 'word') return []
  if (CALLS.test(before) || after.startsWith(' tool')) return [{ tool: text }]
  if (/\brun $/.test(before) && text.includes('_')) return [{ run: text, tool: text }]
  // In "call `get_order` with `order_ref`", the second is an argument.
  const isArgument = FIELD.test(text) || (last?.tool !== undefined && /\b(?:with|using)\b/.test(before))
  return /^[a-z][a-z\d]*_/.test(text) && USES.test(before) && !isArgument ? [{ tool: text }] : []
}

/** One pattern that matches what any of these does. */
function either(...patterns: ActionPattern[]): ActionPattern {
  const [commands = [], tools = []] = (['run', 'tool'] as const).map((subject) => [
    ...new Set(patterns.flatMap((pattern) => listOf(pattern[subject]))),
  ])
  return {
    ...(commands.length > 0 && { run: oneOrMore(commands) }),
    ...(tools.length > 0 && { tool: oneOrMore(tools) }),
  }
}
