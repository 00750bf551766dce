// The review queue as the command line loads and announces it.

import { type Queue, splitQueue } from '../../evaluation/queue/split.js'
import { isUserScope } from '../../events/scope.js'
import type { KnownItem } from '../../learners/knowledge/items.js'
import type { Memory } from '../../memory/memory.js'
import { count } from '../output/style.js'
import { withoutFiled } from './filed.js'

/** The queue of some scopes with the person's global rules, or of all that the memory covers. */
export async function loadQueue(memory: Memory, scopes?: readonly string[]): Promise<Queue> {
  const candidates = await memory.knowledge({ status: 'candidate', all: true })
  const wanted = candidates.filter(({ scope }) => !scopes || scopes.includes(scope) || isUserScope(scope))
  return splitQueue(await withoutFiled(wanted, memory.scope))
}

/** One line, which is empty if there is no candidate. */
export function renderWaiting({ waiting, minor }: Queue): string {
  if (waiting.length === 0) return renderMinor(minor)
  const rest = minor.length > 0 ? ` (--minor adds ${count(minor.length, 'that holds', 'that hold')} nothing)` : ''
  return `${count(waiting.length, 'candidate waits', 'candidates wait')} for you: \`hardwon review\`${rest}.`
}

export function renderMinor({ length }: readonly KnownItem[]): string {
  if (length === 0) return ''
  const which = count(length, 'candidate that holds nothing and was', 'candidates that hold nothing and were')
  return `Left out ${which} said once: \`hardwon review --minor\`.`
}
