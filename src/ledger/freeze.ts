import { CONTROL_SCOPE } from '../events/control-events.js'
import { acceptTime } from '../events/intake.js'
import { writeAs } from './authority.js'
import type { Core } from './context.js'
import { SETTINGS } from './gate.js'

export interface FreezeMethods {
  /** Stops all learning in the whole store, for every process. Answering, retiring and forgetting go on. */
  freeze(): Promise<void>
  /** Learns again. What arrived meanwhile stays out. */
  resume(): Promise<void>
}

export function freezeMethods(core: Core): FreezeMethods {
  const set = (type: 'freeze' | 'resume'): Promise<void> =>
    writeAs(core, 'administrator', type, async (access) => {
      const control = await access.scope(CONTROL_SCOPE)
      if ((await control.documents.get(SETTINGS)).frozen === (type === 'freeze')) return
      await core.journal.append(control, { type, at: acceptTime(undefined), source: core.source })
    })
  return { freeze: () => set('freeze'), resume: () => set('resume') }
}
