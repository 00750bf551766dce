import type { FunctionComponent } from 'preact'
import type { RequiredRole } from '../../src/ledger/authority.js'
import { Control } from '../views/control/control.js'
import { Knowledge } from '../views/knowledge/knowledge.js'
import { Overview } from '../views/overview/overview.js'
import { Review } from '../views/review/review.js'
import { Rules } from '../views/rules/rules.js'

export interface View {
  /** As the address has it. */
  name: string
  title: string
  /** The least that a token must be to see it. */
  rank: RequiredRole
  Body: FunctionComponent
}

export const VIEWS: View[] = [
  { name: 'overview', title: 'Overview', rank: 'agent', Body: Overview },
  { name: 'review', title: 'Review', rank: 'reviewer', Body: Review },
  { name: 'rules', title: 'Rules', rank: 'agent', Body: Rules },
  { name: 'knowledge', title: 'Knowledge', rank: 'agent', Body: Knowledge },
  { name: 'control', title: 'Control', rank: 'reviewer', Body: Control },
]
