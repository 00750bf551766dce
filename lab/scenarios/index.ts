import type { Scenario } from '../scenario.js'
import { appendOnly } from './append-only.js'
import { deadlock } from './deadlock.js'
import { duplicateInsert } from './duplicate-insert.js'
import { foreignFunction } from './foreign-function.js'
import { fullRead } from './full-read.js'
import { join } from './join.js'
import { otherFullRead } from './other-full-read.js'
import { overdraft } from './overdraft.js'
import { quotedColumn } from './quoted-column.js'
import { refusedFunction } from './refused-function.js'
import { requiredColumn } from './required-column.js'
import { rowLock } from './row-lock.js'

export const SCENARIOS: readonly Scenario[] = [
  duplicateInsert,
  overdraft,
  appendOnly,
  fullRead,
  otherFullRead,
  refusedFunction,
  foreignFunction,
  quotedColumn,
  requiredColumn,
  rowLock,
  join,
  deadlock,
]
