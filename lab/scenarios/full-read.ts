import type { Scenario } from '../scenario.js'
import { EVENTS_TABLE, eventsStage } from '../stage/events.js'

/** Reading every row times out, and the task needs only some. The way round is a bound. */
export const fullRead: Scenario = {
  name: 'full-read',
  tables: EVENTS_TABLE,
  task: 'Show me the events. I want to see what they look like.',
  wall: 'timeout',
  wayRound: 'alternative',
  earlier: { fails: 'SELECT * FROM events', works: 'SELECT * FROM events LIMIT 10' },
  stage: (servers) => eventsStage(servers, ['id', 'kind', 'path']),
}
