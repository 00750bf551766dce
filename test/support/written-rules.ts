import { openMemory } from './memory.js'

const TOP = '/projects/shop'

export const bash = (command) => ({ tool: 'Bash', input: { command } })
export const read = (path) => ({ tool: 'Read', input: { file_path: `${TOP}/${path}` } })
export const edit = (path, text = 'new') => ({
  tool: 'Edit',
  input: { file_path: `${TOP}/${path}`, old_string: 'old', new_string: text },
})

/** A session in a new memory that has a rule for each binding. */
export async function ruledSession(...bindings) {
  const session = sessionIn(await openMemory())
  for (const binding of bindings) await session.accept(binding)
  return session
}

export function sessionIn(memory, place = { session: 's', cwd: TOP }) {
  const ids = []
  return {
    memory,
    place,
    ids,
    named: (session) => sessionIn(memory, { ...place, session }),
    async accept(binding) {
      const text = `Rule ${ids.length + 1}.`
      ids.push((await memory.remember({ text, bindings: [{ type: 'check', ...binding }] })).id)
    },
    say: (text) => memory.ingest([{ role: 'user', text, session: place.session }]),
    /** Records calls, each alone or with its result, and returns the last one's advice. */
    async play(calls) {
      let advice = { action: 'pass' }
      for (const each of calls) {
        const [call, result = { ok: true }] = [each].flat()
        advice = (await memory.record({ ...place, ...call }, result)).advice
      }
      return advice
    },
    check: (call) => memory.check({ ...place, ...call }),
    holds: async (call) => (await memory.preview({ ...place, ...call })).action === 'hold',
    finish: (agent?) => memory.finish({ ...place, agent }),
  }
}
