// Reflexes race a planner: routine requests skip the model, and the rest reach it.
// usage, after `npm run build`: node examples/reflex-race.mjs
import { setTimeout as sleep } from 'node:timers/promises'
import { open } from 'hardwon'

const memory = await open({ store: ':memory:', scope: 'support-desk' })

await memory.bootstrap([
  { text: 'hi', intent: 'greeting', response: 'Hello! How can I help?' },
  { text: 'hello', intent: 'greeting' },
  { text: 'where is my order', intent: 'track_order', response: 'Let me look that order up.' },
  { text: 'track order 1042', intent: 'track_order' },
  { text: 'can you track my order', intent: 'track_order' },
  { text: 'cancel my order', intent: 'cancel_order', response: 'Shall I cancel it?' },
  { text: 'please cancel order 77', intent: 'cancel_order' },
])

/** A stand-in for a model call. A real one takes the same signal. */
async function planner(signal) {
  signal.addEventListener('abort', () => console.log('  (the planner was called off)'))
  await sleep(300, undefined, { signal })
  return { response: 'Let me think about that.' }
}

// The consumer listens in one place, whoever answers.
memory.drafts.subscribe(({ by, intent, response }) =>
  console.log(`  ${by}${intent ? ` [${intent}]` : ''}: ${response}`),
)

for (const text of ['Hello!', 'track order 5531 please', "don't cancel my order", 'do you ship to Iceland?']) {
  console.log(text)
  await memory.race({ text, session: 'demo' }, planner)
}

await memory.close()
