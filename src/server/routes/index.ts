import { Nothing } from '../../memory/operations/schemas/common.js'
import { HEADERS } from '../errors.js'
import type { Metrics } from '../metrics.js'
import { type Operation, rawOperation } from '../operation.js'
import { CALLS } from './calls.js'
import { CONTROL } from './control.js'
import { draftOperations } from './drafts.js'
import { KNOWLEDGE } from './knowledge.js'
import { LOGS } from './logs.js'
import { MCP } from './mcp.js'
import { OVERVIEW } from './overview.js'
import { REFLEXES } from './reflexes.js'
import { REVIEW } from './review.js'
import { RULES } from './rules.js'
import { RUNS } from './runs.js'
import { TOKENS } from './tokens.js'
import { TRUST } from './trust.js'
import { UPKEEP } from './upkeep.js'

/** Every route that takes a token, by its tag in the OpenAPI document. */
export function operationsOf({
  metrics,
  draining,
}: {
  metrics: Metrics
  draining: AbortSignal
}): Record<string, Operation[]> {
  return {
    failures: [...CALLS, ...RULES, ...LOGS],
    knowledge: [...KNOWLEDGE, ...REVIEW, ...RUNS],
    reflexes: [...REFLEXES, ...draftOperations(draining)],
    control: [...TRUST, ...CONTROL, ...TOKENS, ...UPKEEP],
    server: [...OVERVIEW, MCP, metricsOperation(metrics)],
  }
}

function metricsOperation(metrics: Metrics): Operation {
  return rawOperation({
    name: 'metrics',
    method: 'get',
    path: '/metrics',
    role: 'agent',
    summary: "For Prometheus: this replica's requests, and the counts of the scopes within reach",
    input: Nothing,
    gives: 'text/plain',
    async respond({ memory }) {
      const body = await metrics.render(await memory.status().catch(() => undefined))
      return new Response(body, { headers: { ...HEADERS, 'content-type': 'text/plain; version=0.0.4; charset=utf-8' } })
    },
  })
}
