import { hostname } from 'node:os'

let host: string | undefined

/** What this machine is called in a shared store. Containers of one image should share a name. */
export function thisMachine(): string {
  host ??= hostname()
  return process.env.HARDWON_MACHINE || host
}
