import { type Command, parse, type Statement, type SyntaxNode, type Word as SyntaxWord } from 'unbash'
import type { StepRole } from '../part.js'

export interface Word {
  value: string
  /** The shell expands it, so what the program receives is not known. */
  dynamic: boolean
}

/** One simple command of a script. */
export interface SimpleCommand {
  words: Word[]
  /** `NAME=value` words before the program. */
  env: string[]
  reads: Word[]
  writes: Word[]
  /** The body of a here-document. */
  stdin?: string
  role: StepRole
  silenced: boolean
  /** It has `2>&1`. */
  mergesErrors: boolean
  /** The subshells that it stands in, outermost first. A `cd` ends with its subshell. */
  subshells: number[]
}

interface Position {
  role: StepRole
  subshells: number[]
}

/** Longer scripts are programs: no one command of theirs predicts the outcome. */
const MAX_COMMANDS = 64
/** So are those with more substitutions. The parser reads the rest of a script again for each that is not closed. */
const MAX_SUBSTITUTIONS = 32
const SUBSTITUTION = /[$<>]\(/g
const LITERAL_PARTS = new Set(['Literal', 'SingleQuoted', 'AnsiCQuoted'])

/** A script's simple commands in order, each with its role in the exit status. None if the script is broken. */
export function commandsOf(source: string, role: StepRole = 'decisive'): SimpleCommand[] {
  const walker = new Walker()
  const isParsed = walkScript(source, ({ commands }) => walker.list(commands, { role, subshells: [] }))
  return isParsed && walker.commands.length <= MAX_COMMANDS ? walker.commands : []
}

/** Gives a script's syntax tree to `walk`. Returns false if the script is broken, or too intricate to read. */
export function walkScript(source: string, walk: (tree: ReturnType<typeof parse>) => void): boolean {
  if ((source.match(SUBSTITUTION)?.length ?? 0) > MAX_SUBSTITUTIONS) return false
  try {
    const tree = parse(source)
    if (tree.errors?.length) return false
    walk(tree)
    return true
  } catch {
    // Deep nesting overflows the stack.
    return false
  }
}

class Walker {
  readonly commands: SimpleCommand[] = []
  private readonly functions = new Set<string>()
  private exitsOnError = false
  private pipesFail = false

  list(statements: readonly Statement[], at: Position): void {
    for (const [index, statement] of statements.entries()) {
      const counts = !statement.background && (this.exitsOnError || index === statements.length - 1)
      this.node(statement.command, counts ? at : asIncidental(at))
    }
  }

  private node(node: SyntaxNode, at: Position): void {
    switch (node.type) {
      case 'Command':
        this.command(node, at)
        break
      case 'AndOr': {
        // Success proves only the commands that follow the last `||` and its alternative.
        const lastOr = node.operators.lastIndexOf('||')
        for (const [index, command] of node.commands.entries()) {
          this.node(command, lastOr < 0 || index > lastOr + 1 ? at : asIncidental(at))
        }
        break
      }
      case 'Pipeline': {
        const last = node.prefixes.some(({ type }) => type === 'Negation') ? asIncidental(at) : at
        const early: Position =
          last.role === 'decisive' && !this.pipesFail ? { role: 'piped', subshells: last.subshells } : last
        const start = this.commands.length
        for (const command of node.commands) this.node(command, command === node.commands.at(-1) ? last : early)
        silenceFiltered(this.commands.slice(start))
        break
      }
      case 'Subshell':
        this.list(node.body.commands, { ...at, subshells: [...at.subshells, node.pos] })
        break
      case 'BraceGroup':
        this.list(node.body.commands, at)
        break
      case 'Function':
        this.functions.add(node.name.value)
        break
      case 'Redirected':
        this.node(node.command, at)
        break
      default:
        for (const body of conditionalBodies(node)) this.list(body, asIncidental(at))
    }
  }

  private command(node: Command, at: Position): void {
    const name = node.name && wordOf(node.name)
    const args = node.args.map((arg) => (arg.type === 'Word' ? wordOf(arg) : { value: arg.text, dynamic: true }))
    const words = name ? [{ ...name, dynamic: name.dynamic || this.functions.has(name.value) }, ...args] : args
    const env = node.prefix.flatMap((item) => (item.type === 'Assignment' ? item.text : []))
    const command: SimpleCommand = { words, env, reads: [], writes: [], silenced: false, mergesErrors: false, ...at }
    for (const redirect of node.redirects) {
      if (redirect.type === 'HereDoc') command.stdin = redirect.body.text
      if (redirect.type === 'Redirect' && redirect.operator === '>&') command.mergesErrors = true
      if (redirect.type !== 'Redirect' || !redirect.target || redirect.operator.endsWith('&')) continue
      const target = wordOf(redirect.target)
      if (target.value !== '/dev/null') command[redirect.operator === '<' ? 'reads' : 'writes'].push(target)
      else if (redirect.descriptor || redirect.operator.startsWith('&') || redirect !== node.redirects.at(-1)) {
        command.silenced = true
      }
    }
    if (command.words[0]?.value === 'set') {
      this.exitsOnError ||= command.words.some(({ value }) => /^-[a-z]*e|^errexit$/.test(value))
      this.pipesFail ||= command.words.some(({ value }) => value === 'pipefail')
    }
    this.commands.push(command)
  }
}

/** Errors that are sent into a pipe survive `head` or `tail`, but seldom `grep`. */
function silenceFiltered(pipeline: SimpleCommand[]): void {
  const lastFilter = pipeline.findLastIndex(({ words }) => !/^(?:head|tail|cat|tee|sort)$/.test(words[0]?.value ?? ''))
  for (const command of pipeline.slice(0, Math.max(0, lastFilter))) command.silenced ||= command.mergesErrors
}

function asIncidental(at: Position): Position {
  return { role: 'incidental', subshells: at.subshells }
}

function conditionalBodies(node: SyntaxNode): (readonly Statement[])[] {
  switch (node.type) {
    case 'If':
      return [node, ...node.elif]
        .flatMap((arm) => [arm.clause.commands, arm.then.commands])
        .concat([node.else?.commands ?? []])
    case 'While':
      return [node.clause.commands, node.body.commands]
    case 'For':
    case 'ArithmeticFor':
      return [node.body.commands]
    case 'Case':
      return node.items.map((item) => item.body.commands)
    default:
      return []
  }
}

function wordOf({ value, parts }: SyntaxWord): Word {
  return { value, dynamic: parts !== undefined && !parts.every(isLiteral) }
}

function isLiteral(piece: SyntaxNode): boolean {
  return piece.type === 'DoubleQuoted' ? piece.parts.every(isLiteral) : LITERAL_PARTS.has(piece.type)
}
