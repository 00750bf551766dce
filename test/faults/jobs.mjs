import { readFileSync } from 'node:fs'
import { callAt } from './workload.mjs'

/** What a process may be doing when it is killed. Each can be run again. */
export function jobsOn(memory, { learn, file, acknowledge }) {
  const lines = () => readFileSync(file, 'utf8').split('\n')
  return {
    migration: () => memory.status(),
    async record() {
      for (let index = 0; index < 150; index++) {
        const { call, result } = callAt(index)
        await memory.record(call, result)
        acknowledge(call.id)
      }
    },
    learn: () => learn(memory, file),
    rollback: () => memory.rollback('halfway'),
    forget: () => memory.forget(file),
    restore: () => memory.import(lines()),
    import: () => memory.import(lines(), { source: 'ada' }),
    prune: () => memory.prune({ days: 0 }),
  }
}
