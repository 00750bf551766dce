import { hostname } from 'node:os'

/** What this machine is called in a shared store. Containers of one image should share a name. */
export function thisMachine(): string {
  return process.env.HARDWON_MACHINE || hostname()
}
