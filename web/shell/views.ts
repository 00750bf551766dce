import type { FunctionComponent } from 'preact'
import type { RequiredRole } from '../../src/ledger/authority.js'
import { Control } from '../views/control/control.js'
import { Knowledge } from '../views/knowledge/knowledge.js'
import { Overview } from '../views/overview/overview.js'
import { Review } from '../views/review/review.js'
import { Rules } from '../views/rules/rules.js'
import { Written } from '../views/written/written.js'

export interface View {
  /** As the address has it. */
  name: string
  title: string
  /** The lowest role that may see it. */
  role: RequiredRole
  Body: FunctionComponent
}

export const VIEWS: View[] = [
  { name: 'overview', title: 'Overview', role: 'agent', Body: Overview },
  { name: 'review', title: 'Review', role: 'reviewer', Body: Review },
  { name: 'written', title: 'Written', role: 'reviewer', Body: Written },
  { name: 'rules', title: 'Learned', role: 'agent', Body: Rules },
  { name: 'knowledge', title: 'Knowledge', role: 'agent', Body: Knowledge },
  { name: 'control', title: 'Control', role: 'reviewer', Body: Control },
]
