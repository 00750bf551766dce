import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Day } from '../../api/types.js'
import type { Query } from '../../api/use-query.js'
import { useRoute, wholeNumber } from '../../state/route.js'
import { Choices } from '../../ui/filters.js'
import { capital, count, number } from '../../ui/format.js'
import { Card } from '../../ui/layout.js'
import { Loaded } from '../../ui/loaded.js'
import { Chart } from './chart.js'
import { nameOf, type Period, type Series, seriesOf } from './periods.js'

const SPANS = [{ name: '30 days', value: '30' }, { name: '90 days', value: '90' }, { name: 'All' }]
const COLUMNS = ['calls', 'failures', 'repeats', 'holds'] as const

export function Activity({ query }: { query: Query<Day[]> }): VNode {
  const lastDays = wholeNumber(useRoute().params.days) || Infinity
  return (
    <Card title="Failures and repeats" aside={<Choices label="Time span" param="days" choices={SPANS} />}>
      <Loaded query={query}>{(days) => <Plot {...seriesOf(days, lastDays)} />}</Loaded>
    </Card>
  )
}

function Plot({ unit, periods }: Series): VNode {
  const [pointed, setPointed] = useState<Period>()
  const [first, last] = [periods[0], periods.at(-1)]
  if (!first || !last) return <p class="quiet">No call has been recorded.</p>
  const sum = (name: 'failures' | 'repeats', among: Period[]): number =>
    among.reduce((total, period) => total + period[name], 0)
  const span = `${nameOf(first, unit)} to ${nameOf(last, unit).replace('Week of ', '')}`.replace('Week', 'Weeks')
  const summary = `${span}: ${count(sum('failures', periods), 'failure')}, with ${count(sum('repeats', periods), 'repeat')} among them.`
  const read = pointed ? [pointed] : periods
  return (
    <>
      <p class="legend">
        <span class="swatch failures">{count(sum('failures', read), 'failure')}</span>
        <span class="swatch repeats">{count(sum('repeats', read), 'repeat')}</span>
        <span class="span">{pointed ? nameOf(pointed, unit) : span}</span>
      </p>
      <Chart unit={unit} periods={periods} summary={summary} onPoint={setPointed} />
      <details>
        <summary>The same, as a table</summary>
        <Table unit={unit} periods={periods.filter(({ calls, holds }) => calls + holds > 0)} />
      </details>
    </>
  )
}

function Table({ unit, periods }: Series): VNode {
  return (
    <table class="numbers">
      <thead>
        <tr>
          <th scope="col">{capital(unit)}, in UTC</th>
          {COLUMNS.map((name) => (
            <th key={name} scope="col">
              {capital(name)}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {periods.toReversed().map((period) => (
          <tr key={period.start.getTime()}>
            <th scope="row">{nameOf(period, unit)}</th>
            {COLUMNS.map((name) => (
              <td key={name}>{number(period[name])}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  )
}
