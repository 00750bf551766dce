// The words for a backtest that the command line and the review page share.

import type { RuleBacktest } from './tally.js'

export const STARTS = { commit: 'it was committed', edit: 'its file was last edited', said: 'you first said it' }
export const WHY_OWED = {
  missing: 'had not run',
  failed: 'had failed',
  stale: 'had not run since a change',
  unawaited: 'was not waited for',
}

/** For a rule that is too broad. The logs cannot tell a step that is always skipped from one with another name. */
export function describeBreadth({ skipped }: Pick<RuleBacktest, 'skipped'>): string {
  return skipped.length > 0
    ? 'Probably too broad, unless the agent really does skip this nearly every time.'
    : 'Probably too broad: it would hold most of the calls that it is about.'
}
