import { resolve } from 'node:path'
import type { Command } from 'commander'
import { parseTypedInput } from '../../calls/typed-input.js'
import { InputError } from '../../events/errors.js'
import type { Advice } from '../../learners/failures/advice.js'
import type { Memory } from '../../memory/memory.js'
import { print, withMemory } from '../context.js'
import { green, plain, yellow } from '../output/style.js'

interface CheckFlags {
  tool: string
  cwd?: string
  session?: string
  id?: string
  branch?: string
  finish?: boolean
}

type Question = (memory: Memory) => Promise<Advice>

export function registerCheck(program: Command): void {
  program
    .command('check')
    .description('ask whether a call would be held; exits with 1 if so')
    .argument('[input...]', "a shell command, or with --tool that tool's input as JSON or text")
    .option('--tool <name>', 'the tool, such as sql or Read', 'Bash')
    .option('--cwd <folder>', 'where the call would run (default: here)')
    .option('--branch <name>', "the branch that it would run on (default: the checkout's)")
    .option('--session <id>', 'store the hold for this session, so that a repeat is let through')
    .option('--id <id>', "the call's id; the same id gets the same answer")
    .option('--finish', 'in place of a call: end the turn of --session, unless a written rule holds it')
    .action(async (words: string[], flags: CheckFlags, command: Command) => {
      const { isAbsolute } = await import('../../calls/paths.js')
      const cwd = flags.cwd && isAbsolute(flags.cwd) ? flags.cwd : resolve(flags.cwd ?? '.')
      const advice = await withMemory(command, (flags.finish ? askAboutFinish : askAboutCall)(words, { ...flags, cwd }))
      await print(command, advice, renderAdvice, advice.action !== 'hold')
    })
}

function askAboutCall(words: string[], { tool, cwd, branch, session, id }: CheckFlags): Question {
  if (words.length === 0) throw new InputError('Give the call to check, or --finish.')
  const call = {
    tool,
    input: parseTypedInput(words.join(' '), tool),
    cwd,
    branch,
    session: session ?? 'hardwon check',
    id,
  }
  return (memory) => (session ? memory.check(call) : memory.preview(call))
}

function askAboutFinish(words: string[], { session, cwd }: CheckFlags): Question {
  if (words.length > 0 || !session) throw new InputError('--finish takes --session, and no call.')
  return (memory) => memory.finish({ session, cwd })
}

function renderAdvice(advice: Advice): string {
  return advice.action === 'pass' ? green('pass') : `${yellow(advice.action)}\n${plain(advice.message)}`
}
