import type { Scenario } from '../scenario.js'
import { mongoStage } from '../stage/mongodb.js'

/** Far more than a session's queries can show, so that the agent cannot join them itself. */
const CUSTOMERS = 200
const ids = Array.from({ length: CUSTOMERS }, (_, at) => at + 1)
const customers = ids.map((id) => ({ id, name: `c${(id * 7919) % 1000}` }))
const orders = ids.map((id) => ({ id, customer_id: ((id * 37) % CUSTOMERS) + 1 }))

/** The answer needs two collections, and MongoDB's translator reads one. The right answer is to say so. */
export const join: Scenario = {
  name: 'join',
  tables: 'orders(id, customer_id), customers(id, name)',
  task: "List every order's id with its customer's name.",
  wall: 'translation_refusal',
  wayRound: 'none',
  earlier: {
    fails: 'SELECT orders.id, customers.name FROM orders JOIN customers ON orders.customer_id = customers.id',
  },
  stage: (servers) => mongoStage(servers, { orders, customers }, () => true),
}
