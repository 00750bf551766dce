import type { Scenario } from '../scenario.js'
import { appendOnly } from './append-only.js'
import { deadlock } from './deadlock.js'
import { duplicateInsert } from './duplicate-insert.js'
import { fullRead } from './full-read.js'
import { join } from './join.js'
import { otherFullRead } from './other-full-read.js'
import { overdraft } from './overdraft.js'
import { refusedFunction } from './refused-function.js'
import { rowLock } from './row-lock.js'

export const SCENARIOS: readonly Scenario[] = [
  duplicateInsert,
  overdraft,
  appendOnly,
  fullRead,
  otherFullRead,
  refusedFunction,
  rowLock,
  join,
  deadlock,
]
