import type { VNode } from 'preact'
import { BROKEN_RULES } from '../../../src/learners/enforcement/file/format.js'
import { api } from '../../api/index.js'
import type { InputOf } from '../../api/types.js'
import { useQuery } from '../../api/use-query.js'
import { route, selection } from '../../state/route.js'
import { useSession } from '../../state/session.js'
import { Choices, Search } from '../../ui/filters.js'
import { Empty } from '../../ui/layout.js'
import { Failure } from '../../ui/loaded.js'
import { OffsetPager, PAGE_ROWS, pageRange } from '../../ui/pager.js'
import { Split } from '../../ui/split.js'
import { Details } from '../details.js'
import { BACKTESTING, InstructionSummary, LeftOut } from './summary.js'

/** The instructions in files and the rules in force, each with whether it is enforced. */
export function Written(): VNode {
  const { effect, search } = route.value.params
  // The address may hold any effect. The server refuses one that does not exist.
  const asked = { effect, search, ...pageRange() } as InputOf<'page.rules'>
  const query = useQuery(api('page.rules', asked, useSession().scope), { keep: true })
  const { rules, counts, fileProblems = [], scopesLeftOut = 0 } = query.data ?? {}
  const all = counts && counts.enforced + counts.reminder + counts.nothing
  const selected = selection()
  const choices = [
    { name: 'All' },
    { name: 'Enforced', value: 'enforced', amount: counts?.enforced },
    { name: 'Reminders', value: 'reminder', amount: counts?.reminder },
    { name: 'Hold nothing', value: 'nothing', amount: counts?.nothing },
  ]
  const header = (
    <div class="filters">
      <Search label="Search written rules" />
      <Choices label="Effect" param="effect" choices={choices} />
      <LeftOut scopes={scopesLeftOut} />
      {fileProblems.map((problem) => (
        <Failure key={problem} of={{ error: `${BROKEN_RULES} ${problem}` }} />
      ))}
    </div>
  )
  return (
    <Split
      name="Written rules"
      header={header}
      query={query}
      progress={BACKTESTING}
      rows={rules?.slice(0, PAGE_ROWS) ?? []}
      selected={selected}
      summary={(rule) => <InstructionSummary rule={rule} />}
      empty={(effect ?? search) ? <Empty title="No written rule matches" /> : <NoRules />}
      pager={<OffsetPager query={{ ...query, data: rules }} total={asked.effect ? counts?.[asked.effect] : all} />}
    >
      {selected && <Details of={selected} />}
    </Split>
  )
}

function NoRules(): VNode {
  return (
    <Empty title="No written rules yet">
      <p>
        <code>hardwon knowledge read</code> finds them in AGENTS.md and its like, and <code>hardwon remember</code>{' '}
        takes your own words.
      </p>
    </Empty>
  )
}
