import { get, post, type Request } from './request.js'
import type * as T from './types.js'

/** Absent for every scope within reach. */
type Scope = string | undefined
type RuleQuery = { status?: string; search?: string; after?: string; limit: number }
type Listing = { search?: string; offset?: number; limit: number }
type ItemQuery = Listing & { status: string; kind?: string }

const segment = encodeURIComponent

/** The routes of the public HTTP API that the page uses. */
export const api = {
  me: (): Request<T.Me> => get('me'),
  status: (scope?: Scope): Request<T.Status> => get('status', { scope }),
  activity: (scope: Scope): Request<T.Day[]> => get('activity', { scope, all: true }),
  report: (scope: Scope, limit?: number): Request<T.Report> => get('report', { scope, all: true, limit }),
  why: ({ id, scope }: T.Ref): Request<T.Explanation> => get(`why/${segment(id)}`, { scope }),
  forget: ({ id, scope }: T.Ref): Request<unknown> => post('forget', scope, { id }),

  rules: (scope: Scope, query: RuleQuery): Request<T.RulePage> => get('rules', { scope, all: true, ...query }),
  changeRule: ({ id, scope }: T.Ref, change: 'mute' | 'unmute' | 'approve'): Request<T.Rule> =>
    post(`rules/${segment(id)}/${change}`, scope),
  preview: (scope: Scope, call: { tool: string; input: unknown; cwd?: string }): Request<T.Advice> =>
    post('preview', scope, { call: { ...call, session: 'hardwon ui' } }),

  knowledge: (scope: Scope, query: ItemQuery): Request<T.Item[]> => get('knowledge', { scope, all: true, ...query }),
  background: ({ id, scope }: T.Ref): Request<T.Background> => get(`knowledge/${segment(id)}/background`, { scope }),
  review: ({ id, scope }: T.Ref, action: T.ReviewAction, options?: T.ReviewOptions): Request<T.Item> =>
    post(`knowledge/${segment(id)}/review`, scope, { action, ...options }),
  reflexes: (scope: Scope, query: Listing): Request<T.Reflex[]> => get('reflexes', { scope, all: true, ...query }),
  respond: (scope: Scope, text: string): Request<T.Answer | null> => post('respond', scope, { text }),

  sources: (scope: Scope): Request<T.Source[]> => get('trust/sources', { scope }),
  policy: (): Request<T.TrustPolicy> => get('trust/policy'),
  reportSource: (source: string, verdict: 'good' | 'bad'): Request<T.Trust> =>
    post('trust/report', undefined, { source, verdict }),
  admit: (scope: Scope, source: string): Request<{ admitted: number }> => post('trust/admit', scope, { source }),
  changeState: (change: 'freeze' | 'resume'): Request<unknown> => post(change, undefined),
  checkpoints: (scope: Scope): Request<T.Checkpoint[]> => get('checkpoints', { scope }),
  checkpoint: (scope: Scope, name: string): Request<T.Checkpoint> => post('checkpoints', scope, { name }),
  rollback: (scope: Scope, name: string, preview: boolean): Request<T.RollbackResult> =>
    post('rollback', scope, { name, preview }),
  undoRollback: (scope: Scope, preview: boolean): Request<T.RollbackResult> =>
    post('rollback/undo', scope, { preview }),
}
