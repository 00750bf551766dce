// "Try a call": what `hardwon check` would answer in the scope's checkout, or what the server had to assume in its place.

import { resolve } from 'node:path'
import { isAbsolute } from '../../calls/paths.js'
import { parseTypedInput } from '../../calls/typed-input.js'
import { InputError } from '../../events/errors.js'
import type { ProbeRequest, ProbeResult } from '../../learners/failures/probe.js'
import type { LocalMemory } from '../../memory/memory.js'
import type { OperationTypes } from '../../memory/operations/index.js'

type Trial = OperationTypes['page.tryCall']

const SESSION = 'hardwon ui'

export async function tryCall(
  memory: LocalMemory,
  { tool, text, cwd: given, branch }: Trial['parsed'],
): Promise<Trial['result']> {
  const cwd = folderOf(given, memory.cwd ?? (await memory.history.lastCheckout()))
  const call = { tool, input: parseTypedInput(text, tool), cwd, branch, scope: memory.scope, session: SESSION }
  if (memory.cwd !== undefined)
    return { advice: await memory.preview(call), cwd, seesMachine: true, assumedMissing: [] }
  const assumedMissing: string[] = []
  const look = async (sought: ProbeRequest[]): Promise<ProbeResult[]> => {
    assumedMissing.push(...sought.map((each) => ('program' in each ? each.program : each.path)))
    return []
  }
  // With no checkout of the scope here, this machine's PATH is still the best guess at its own.
  const advice = await memory.preview(call, memory.probes ? undefined : { look })
  return {
    advice,
    cwd,
    seesMachine: false,
    assumedMissing: advice.action === 'pass' ? [] : [...new Set(assumedMissing)],
  }
}

function folderOf(given: string | undefined, top: string | undefined): string | undefined {
  if (!given || isAbsolute(given)) return given || top
  if (top === undefined) throw new InputError('No checkout of this scope is known, so give the folder as a whole path.')
  return resolve(top, given)
}
