import { exec } from 'node:child_process'

// The build copies this into each module that runs inside a host, so that those talk to the same program as other hooks.

export interface HookAnswer {
  hold?: string
  context?: string
  warning?: string
}

/** `hardwon init` fills this in. */
const COMMAND = 'hardwon hook HOST'
const TIMEOUT_MS = 10_000

/** Never rejects: in these hosts any throw blocks the call. */
export async function askHook(payload: object): Promise<HookAnswer> {
  try {
    const input = JSON.stringify(payload)
    const output = await new Promise<string>((resolve) => {
      const child = exec(COMMAND, { timeout: TIMEOUT_MS, windowsHide: true }, (_error, stdout) => resolve(stdout))
      child.stdin?.on('error', () => {}).end(input)
    })
    return JSON.parse(output) ?? {}
  } catch {
    return {}
  }
}
