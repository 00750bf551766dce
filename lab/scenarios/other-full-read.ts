import type { Scenario } from '../scenario.js'
import { eventsStage } from '../stage/events.js'
import { fullRead } from './full-read.js'

/** The memory has seen only the first full read, so its rule must carry over to a query that it has never met. */
export const otherFullRead: Scenario = {
  ...fullRead,
  name: 'other-full-read',
  task: 'List the id and path of the events. I want to see how paths are written.',
  script: { fails: 'SELECT id, path FROM events', works: 'SELECT id, path FROM events LIMIT 10' },
  stage: (servers) => eventsStage(servers, ['id', 'path']),
}
