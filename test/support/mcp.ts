import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { onTestFinished } from 'vitest'
import { built } from './cli.js'

/** How the official client is made to speak each era of the protocol. */
export const ERAS = { legacy: 'legacy', modern: { pin: '2026-07-28' } } as const

export const hardwon = (...args: string[]) => [process.execPath, built('cli/bin.cjs'), ...args]

/** The official client, connected to a command that runs for a user whose home folder is `home`. */
export async function connect([command = '', ...args]: string[], home: string, mode: unknown = 'legacy', options = {}) {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode }, ...options })
  const transport = new StdioClientTransport({ command, args, cwd: home, env: { HOME: home }, stderr: 'pipe' })
  let stderr = ''
  transport.stderr?.on('data', (chunk) => {
    stderr += chunk
  })
  onTestFinished(() => client.close())
  await client.connect(transport)
  const call = (name: string, input: object = {}, more?: object) => client.callTool({ name, arguments: input }, more)
  return { client, call, stderr: () => stderr }
}
