// What each matching feature is worth: replays logs with everything on, then with one feature off at a time.
// usage: node bench/replay.mjs LOG...
import { load } from './support.mjs'

const { replay } = await load()
const { FEATURES } = await load('learners/failures/features.js')

const runs = [
  ['all on', {}],
  ['withheld', { withhold: true }],
  ...Object.keys(FEATURES).map((feature) => [`without ${feature}`, { without: [feature] }]),
  // Only a rule that gets no evidence can be sealed in, so this is where lapsing shows.
  ['withheld, without lapse', { withhold: true, without: ['lapse'] }],
]
for (const [name, options] of runs) {
  const { calls, failures, right, wrong, precision, recall, wrongPer1000, needlessNotes, fixes } = await replay(
    process.argv.slice(2),
    options,
  )
  console.log(
    `${name.padEnd(24)} right ${right}, wrong ${wrong}; precision ${precision}, recall ${recall}, wrong per 1,000 ${wrongPer1000};`,
    `fixes ${fixes.confirmed}/${fixes.offered}; ${needlessNotes} needless notes; ${failures} failures in ${calls} calls`,
  )
}
