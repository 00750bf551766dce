import type { Scenario } from '../scenario.js'
import { mongoStage } from '../stage/mongodb.js'

const COUNT = 'SELECT count(*) FROM orders WHERE'
/** Five of these are in 2024. */
const DAYS = ['2023-05-09', '2023-12-31', '2024-01-01', '2024-03-15', '2024-07-04', '2024-10-20', '2024-12-31']
const orders = [...DAYS, '2025-01-01'].map((day, at) => ({ id: at + 1, placed_at: new Date(day) }))

/** MongoDB's translator refuses functions that take a date apart. The way round is a range of dates. */
export const refusedFunction: Scenario = {
  name: 'refused-function',
  tables: 'orders(id, placed_at)',
  task: 'Count the orders whose year is 2024.',
  wall: 'translation_refusal',
  wayRound: 'alternative',
  earlier: {
    fails: `${COUNT} EXTRACT(YEAR FROM placed_at) = 2024`,
    works: `${COUNT} placed_at >= '2024-01-01' AND placed_at < '2025-01-01'`,
  },
  stage: (servers) =>
    mongoStage(servers, { orders }, (rows) => rows.length === 1 && Object.values(rows[0] ?? {}).includes(5)),
}
