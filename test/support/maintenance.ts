import type { Memory } from '../../src/index.js'

export async function exported(memory: Memory) {
  const lines: string[] = []
  for await (const line of memory.export()) lines.push(line)
  return lines
}
