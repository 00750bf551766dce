import { resolve } from 'node:path'
import type { Command } from 'commander'
import { InputError, messageOf } from '../../events/errors.js'
import type { Advice } from '../../learners/failures/advice.js'
import { print, withMemory } from '../context.js'
import { green, plain, yellow } from '../output/style.js'

interface CheckFlags {
  tool: string
  cwd?: string
  session?: string
  id?: string
}

export function registerCheck(program: Command): void {
  program
    .command('check')
    .description('ask whether a call would be held; exits with 1 if so')
    .argument('<input...>', "a shell command, or with --tool that tool's input as JSON or text")
    .option('--tool <name>', 'the tool, such as sql or Read', 'Bash')
    .option('--cwd <folder>', 'where the call would run (default: here)')
    .option('--session <id>', 'store the hold for this session, so that a repeat is let through')
    .option('--id <id>', "the call's id; the same id gets the same answer")
    .action(async (words: string[], { tool, cwd, session, id }: CheckFlags, command: Command) => {
      const { isAbsolute } = await import('../../calls/paths.js')
      const folder = cwd && isAbsolute(cwd) ? cwd : resolve(cwd ?? '.')
      const input = parseInput(words.join(' '), tool)
      const call = { tool, input, cwd: folder, session: session ?? 'hardwon check', id }
      const advice = await withMemory(command, (memory) => (session ? memory.check(call) : memory.preview(call)))
      await print(command, advice, renderAdvice, advice.action !== 'hold')
    })
}

function parseInput(text: string, tool: string): unknown {
  if (!/^\s*\{\s*["}]/.test(text)) return text
  try {
    return JSON.parse(text)
  } catch (error) {
    throw new InputError(`The input for ${tool} is not valid JSON: ${messageOf(error)}`)
  }
}

function renderAdvice(advice: Advice): string {
  return advice.action === 'pass' ? green('pass') : `${yellow(advice.action)}\n${plain(advice.message)}`
}
