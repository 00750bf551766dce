// What a whole file says about its project, which one sentence of it may rely on.

import { commandsOf, isRunnable, type Name } from './names.js'
import { namesIn } from './phrases.js'
import { type Check, checkRunBy } from './programs.js'
import { toTemplate } from './tokens.js'

export interface Project {
  /** The commands that the file tells its reader to use. */
  commands: string[]
  /** The command for each check, where the file gives exactly one. */
  checks: Map<Check, string>
}

const REFUSES = /\b(?:not|never|no|don't|avoid|instead of|rather than|over|forbidden|wrong|bad)\b|❌/
const DECLARES = /\b(test|lint|format|build) command is (N\d+)/

/** `passages` are the file's sentences and lines of commands. */
export function readProject(passages: readonly string[]): Project {
  const commands = new Set<string>()
  const declared = new Map<Check, string>()
  for (const passage of passages) {
    const names: Name[] = []
    const template = toTemplate(passage, names)
    const advised = namesIn(template.slice(0, REFUSES.exec(template)?.index), names).filter(isRunnable)
    for (const { text } of advised.flatMap((name) => commandsOf(name.text))) if (text.includes(' ')) commands.add(text)
    const [, check, command] = DECLARES.exec(template) ?? []
    for (const { text } of namesIn(command, names)) declared.set(check as Check, text)
  }
  return { commands: [...commands], checks: new Map([...soleChecks(commands), ...declared]) }
}

function soleChecks(commands: Iterable<string>): [Check, string][] {
  const bases = new Map<Check, Map<string, string>>()
  for (const command of commands) {
    const { check, base = '' } = checkRunBy(command) ?? {}
    // `npm test` and `npm run test` are one command.
    if (check) bases.set(check, (bases.get(check) ?? new Map()).set(base.replace(' run ', ' '), base))
  }
  return [...bases].flatMap(([check, [only, ...others]]) => (only && others.length === 0 ? [[check, only[1]]] : []))
}
