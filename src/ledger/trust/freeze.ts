import { CONTROL_SCOPE } from '../../events/control-events.js'
import { writeAs } from '../authority.js'
import type { MemoryContext } from '../context.js'
import { SETTINGS } from './gate.js'

export interface FreezeMethods {
  /** Stops all learning in the whole store, for every process. Answering, retiring and forgetting go on. */
  freeze(): Promise<void>
  /** Learns again. What arrived meanwhile stays out. */
  resume(): Promise<void>
}

export function freezeMethods(context: MemoryContext): FreezeMethods {
  const set = (type: 'freeze' | 'resume'): Promise<void> =>
    writeAs(context, 'administrator', type, async (tx) => {
      const control = await tx.scope(CONTROL_SCOPE)
      if ((await control.documents.get(SETTINGS)).frozen === (type === 'freeze')) return
      await context.ledger.appendNow(control, { type, source: context.source })
    })
  return { freeze: () => set('freeze'), resume: () => set('resume') }
}
