import type { TrustPolicy } from '../../events/control-events.js'
import { InputError } from '../../events/errors.js'
import { LOCAL_SOURCE } from '../../events/events.js'

/** Three shares that sum to 1. Uncertainty is what tells an unknown source from one with a mixed record. */
export interface TrustVector {
  positive: number
  negative: number
  uncertainty: number
}

export interface Trust extends TrustVector {
  /** Positive minus negative. */
  score: number
}

/** Trust is lost three times as fast as it is won, and two pieces of good evidence admit a stranger. */
export const DEFAULT_POLICY: TrustPolicy = { alpha: 0.1, beta: 0.3, threshold: 0.15 }
export const UNKNOWN: TrustVector = { positive: 0, negative: 0, uncertainty: 1 }
export const PINNED: TrustVector = { positive: 1, negative: 0, uncertainty: 0 }
/** Curated examples that come with an agent. */
export const BOOTSTRAP_SOURCE = 'bootstrap'

/** The source of what an agent sends through the MCP server. */
export const MCP_SOURCE = 'mcp'

/** Whether a source is a model reporting on its own behalf: `mcp`, or `mcp:` and the source whose token it uses. */
export function isModel(source: string): boolean {
  return source === MCP_SOURCE || source.startsWith(`${MCP_SOURCE}:`)
}

export function isPinned(source: string): boolean {
  return source === LOCAL_SOURCE || source === BOOTSTRAP_SOURCE
}

export function applyEvidence(vector: TrustVector, good: boolean, policy: TrustPolicy): TrustVector {
  const { positive, negative, uncertainty } = vector
  const step = good ? policy.alpha : policy.beta
  return {
    positive: positive + step * ((good ? 1 : 0) - positive),
    negative: negative + step * ((good ? 0 : 1) - negative),
    uncertainty: uncertainty * (1 - step),
  }
}

/** A policy with some of its numbers changed. */
export function amendPolicy(policy: TrustPolicy, changes: Partial<TrustPolicy>): TrustPolicy {
  const amended = { ...policy }
  for (const name of ['alpha', 'beta', 'threshold'] as const) {
    const value = changes[name] ?? policy[name]
    // A threshold of 0 would admit every stranger.
    if (typeof value !== 'number' || !(value > 0 && value <= 1))
      throw new InputError(`The trust ${name} must be above 0 and at most 1.`)
    amended[name] = value
  }
  return amended
}
