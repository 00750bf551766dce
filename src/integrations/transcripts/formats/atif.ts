import {
  type JsonObject,
  keywordOf,
  nameOf,
  objectOf,
  objectsOf,
  parseArguments,
  stringOf,
  textOf,
} from '../../fields.js'
import type { LogCollector } from '../collector.js'
import { derivedId, derivedSession } from '../ids.js'
import { recordResult } from '../output/infer.js'
import { flagOf, noOutcome } from '../output/result.js'
import { timeOf } from '../times.js'
import type { LogFormat } from './format.js'

const ROLES = new Map<unknown, 'user' | 'assistant'>([
  ['user', 'user'],
  ['agent', 'assistant'],
  ['assistant', 'assistant'],
])

/** The Agent Trajectory Interchange Format: one document a run. */
export const atifFormat: LogFormat = {
  name: 'atif',
  seekable: false,
  recognises: ({ schema_version, steps }) => Array.isArray(steps) && /^\s*ATIF/i.test(stringOf(schema_version) ?? ''),
  reader: (log) => ({ read: (record) => readTrajectory(record, log) }),
}

function readTrajectory(trajectory: JsonObject, log: LogCollector, parent?: string): void {
  const steps = objectsOf(trajectory.steps)
  const own = nameOf(trajectory.session_id ?? trajectory.trajectory_id) ?? derivedSession(openingOf(steps))
  const session = parent ?? own
  const agent = parent && (nameOf(trajectory.trajectory_id) ?? own)
  for (const step of steps.filter(({ is_copied_context }) => !flagOf(is_copied_context))) {
    const at = timeOf(step.timestamp)
    const source = keywordOf(step.source)
    const role = ROLES.get(source)
    if (role && !agent) log.addTurn({ role, text: textOf(step.message), session, at })
    if (!role && source !== 'system' && step.message) log.addProblem('a step whose source is not user, agent or system')
    for (const { use, observed } of pairsOf(step)) {
      const tool = stringOf(use.function_name)
      if (!tool) {
        log.addProblem('a call that names no tool')
        continue
      }
      const id = nameOf(use.tool_call_id) ?? derivedId(tool, nameOf(step.step_id))
      const call = { tool, input: parseArguments(use.arguments), id, session, agent, at }
      log.addCall(call, observed ? recordResult(observed, observed.content) : noOutcome(), log.countOccurrence(call))
    }
  }
  for (const nested of objectsOf(trajectory.subagent_trajectories)) readTrajectory(nested, log, session)
}

function openingOf(steps: JsonObject[]): JsonObject[] {
  return steps.slice(0, steps.findIndex(({ source }) => keywordOf(source) === 'agent') + 1 || undefined)
}

/** Results that name no call go to the last calls: an agent that types several commands reads the screen once. */
function pairsOf(step: JsonObject): { use: JsonObject; observed?: JsonObject }[] {
  const results = objectsOf(objectOf(step.observation).results)
  const byCall = new Map<string | undefined, JsonObject[]>()
  for (const result of results) {
    const id = nameOf(result.source_call_id)
    byCall.get(id)?.push(result) ?? byCall.set(id, [result])
  }
  const unnamed = byCall.get(undefined) ?? []
  byCall.delete(undefined)
  const pairs = objectsOf(step.tool_calls)
    .reverse()
    .map((use) => ({ use, observed: byCall.get(nameOf(use.tool_call_id))?.pop() }))
  const unclaimed = pairs.filter(({ observed }) => !observed)
  unnamed.splice(unclaimed.length)
  for (const pair of unclaimed) pair.observed = unnamed.pop()
  return pairs.reverse()
}
