// Other ways to write the same command. A missing one only misses a hold, but a wrong one would cause a false hold.

import { hasOption, operandValues } from '../actions/arguments.js'
import { restoresFiles } from '../actions/git.js'
import { type Program, readCommand } from '../actions/programs.js'
import { SYSTEM_TOOLS } from '../shell/programs.js'

/** Commands of a package manager itself, which no script replaces: `bun test` is not `bun run test`. */
const BUILT_IN =
  /^(?:(?:npm|pnpm|bun|yarn) (?:install|ci|add|remove|update|upgrade|publish|pack|version|audit|link|exec|dlx|init|create|run)|bun (?:test|build|x)|pnpm deploy|yarn npm)$/
/** Runners that take a task's name with or without `run`. */
export const OPTIONAL_RUN = /^(?:npm|pnpm|yarn|bun|turbo|mise|composer)$/

/** Makes `pnpm run lint` into `pnpm lint`. A pattern such as `npm run *` is about `run` itself, and stays. */
export function withoutRun(program: Program): Program {
  const { name, operands } = program
  const [first, task] = operandValues(program)
  if (first !== 'run' || !task || /^\*+$/.test(task) || !OPTIONAL_RUN.test(name)) return program
  return BUILT_IN.test(`${name} ${task}`) ? program : { ...program, operands: operands.slice(1) }
}

/** What a package manager runs if the project has no script of that name, as in `pnpm tsc`. */
export function impliedPrograms({ name, args, operands: [first] }: Program): Program[] {
  if (!first || !/^(?:pnpm|yarn|bun)$/.test(name) || BUILT_IN.test(`${name} ${first.value}`)) return []
  // `pnpm test` does not run the shell's `test`.
  if (SYSTEM_TOOLS.has(first.value) || first.value.includes('*')) return []
  return readCommand(args.slice(args.indexOf(first.value))).programs
}

/** A program with the subcommand and the flags that it has in effect, though it does not spell them so. */
export function withImplied(program: Program): Program {
  if (program.name === 'yarn' && program.operands.length === 0) return { ...program, operands: [{ value: 'install' }] }
  if (program.name !== 'git') return program
  const [subcommand, ...rest] = operandValues(program)
  const implied: [applies: boolean, ...flags: string[]][] = [
    [subcommand === 'push' && rest.some((refspec) => refspec.startsWith('+')), '--force'],
    [subcommand === 'push' && rest.some((refspec) => /^:./.test(refspec)), '--delete'],
    [subcommand === 'branch' && hasOption(program, '-D'), '--delete', '--force'],
    [subcommand === 'branch' && hasOption(program, '--delete') && hasOption(program, '--force'), '-D'],
    [subcommand === 'checkout' && restoresFiles(program), '--'],
  ]
  const added = implied.flatMap(([applies, ...flags]) => (applies ? flags.map((name) => ({ name })) : []))
  return { ...program, options: [...program.options, ...added] }
}

/** The remote and the branch that a push goes to, though it may name neither. */
export function impliedOperands(program: Program, branch: string | undefined): string[] {
  const [subcommand, remote = 'origin'] = operandValues(program)
  return program.name === 'git' && subcommand === 'push' ? [remote, ...(branch ? [branch] : [])] : []
}
