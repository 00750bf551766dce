import {
  type AndOr,
  type Command,
  type If,
  type Pipeline,
  parse,
  type Redirection,
  type Statement,
  type SyntaxNode,
  type Word as SyntaxWord,
  type WordPart,
} from 'unbash'
import type { StepRole } from '../part.js'

export interface Word {
  value: string
  /** The shell expands it, so what the program receives is not known. */
  dynamic: boolean
  /** What a dynamic word is made of. */
  parts?: readonly WordPart[]
  /** With an unquoted `=` in front, zsh takes the rest for the name of a program. */
  opensWithEquals?: true
}

export type Operator = '&&' | '||' | '|' | ';' | '&'

/** One simple command of a script. */
export interface SimpleCommand extends Position {
  words: Word[]
  /** `NAME=value` words before the program. */
  env: string[]
  reads: Word[]
  writes: Word[]
  /** The body of a here-document. */
  stdin?: string
  silenced: boolean
  /** It has `2>&1`. */
  mergesErrors: boolean
  /** The values of the words in `env`. */
  assigned: Word[]
  /** What joins it to the command before. A line break is no operator. */
  operator?: Operator
}

/** Where a command stands in its script. */
interface Position {
  role: StepRole
  /** The subshells that it stands in, outermost first. A `cd` ends with its subshell. */
  subshells: number[]
  /** The earlier commands that must succeed for it to run, by index. */
  waitsFor: number[]
  /** Its own, after those of the groups around it. */
  redirects: readonly Redirection[]
  background?: boolean
  /** It is in a branch, or after `||`, so a script that goes well may skip it. */
  inBranch?: boolean
  feedsPipe?: boolean
  /** The variables of the `for` loops around it, with their values. */
  loops: { name: string; values: Word[] }[]
}

/** Longer scripts are programs: no one command of theirs predicts the outcome. */
const MAX_COMMANDS = 64
/** So are those with more substitutions. The parser reads the rest of a script again for each that is not closed. */
const MAX_SUBSTITUTIONS = 32
const SUBSTITUTION = /[$<>]\(/g
const LITERAL_PARTS = new Set(['Literal', 'SingleQuoted', 'AnsiCQuoted'])

/** A script's simple commands in order, each with its role in the exit status. None if the script is broken. */
export function commandsOf(source: string, role: StepRole = 'decisive'): SimpleCommand[] {
  const walker = new Walker(source)
  const isParsed = walkScript(source, ({ commands }) =>
    walker.list(commands, { role, subshells: [], waitsFor: [], redirects: [], loops: [] }),
  )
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

/** Each method that walks a node gives the indexes of the commands that have succeeded if the node has. */
class Walker {
  readonly commands: SimpleCommand[] = []
  private readonly functions = new Set<string>()
  private exitsOnError = false
  private pipesFail = false
  /** The operator before the next command. */
  private operator: Operator | undefined

  constructor(private readonly source: string) {}

  list(statements: readonly Statement[], start: Position): number[] {
    let at = start
    let passed: number[] = []
    for (const [index, { command, background }] of statements.entries()) {
      const isLast = index === statements.length - 1
      const position = !background && (this.exitsOnError || isLast) ? at : asIncidental(at)
      passed = this.node(command, background ? { ...position, background } : position)
      if (background) passed = []
      if (exitsOnFailure(command)) at = after(passed, at)
      // `set -e` lets a script go on when any but the last command of `a && b` fails.
      else if (this.exitsOnError) at = after(command.type === 'AndOr' ? passed.slice(-1) : passed, at)
      if (!isLast) this.operator = background ? '&' : this.source[command.end] === '\n' ? undefined : ';'
    }
    return after(passed, at).waitsFor
  }

  private node(node: SyntaxNode, at: Position): number[] {
    // A longer script is given up, so the rest of it need not be read.
    if (this.commands.length > MAX_COMMANDS) return []
    switch (node.type) {
      case 'Command':
        this.command(node, at)
        return [this.commands.length - 1]
      case 'AndOr':
        return this.andOr(node, at)
      case 'Pipeline':
        return this.pipeline(node, at)
      case 'Subshell':
        return this.list(node.body.commands, { ...at, subshells: [...at.subshells, node.pos] })
      case 'BraceGroup':
        return this.list(node.body.commands, at)
      case 'Function':
        this.functions.add(node.name.value)
        return []
      case 'Redirected':
        return this.node(node.command, { ...at, redirects: [...at.redirects, ...node.redirects] })
      case 'If':
        return this.conditional(node, asIncidental(at))
      case 'For': {
        const loop = { name: node.name.value, values: node.wordlist?.map(wordOf) ?? [] }
        return this.list(node.body.commands, { ...asIncidental(at), loops: [...at.loops, loop] })
      }
      case 'While':
        this.list(node.clause.commands, asIncidental(at))
        this.list(node.body.commands, asIncidental(at))
        return []
      case 'ArithmeticFor':
        this.list(node.body.commands, asIncidental(at))
        return []
      case 'Case':
        for (const { body } of node.items) this.list(body.commands, inBranch(asIncidental(at)))
        return []
      default:
        return []
    }
  }

  private andOr({ commands, operators }: AndOr, at: Position): number[] {
    // Success proves only the commands that follow the last `||` and its alternative.
    const lastOr = operators.lastIndexOf('||')
    let passed: number[] = []
    for (const [index, command] of commands.entries()) {
      const operator = operators[index - 1]
      this.operator = operator ?? this.operator
      const position = lastOr < 0 || index > lastOr + 1 ? at : asIncidental(at)
      if (operator !== '||') passed = [...passed, ...this.node(command, after(passed, position))]
      else {
        this.node(command, inBranch(position))
        if (!exits(command)) passed = []
      }
    }
    return passed
  }

  private pipeline(node: Pipeline, at: Position): number[] {
    const last = isNegated(node) ? asIncidental(at) : at
    const early: Position = last.role === 'decisive' && !this.pipesFail ? { ...last, role: 'piped' } : last
    const start = this.commands.length
    const passed = node.commands.map((command, index) => {
      if (index > 0) this.operator = '|'
      return this.node(command, index === node.commands.length - 1 ? last : { ...early, feedsPipe: true })
    })
    silenceFiltered(this.commands.slice(start))
    return isNegated(node) ? [] : passed.slice(this.pipesFail ? 0 : -1).flat()
  }

  private conditional(node: If, at: Position): number[] {
    for (const arm of [node, ...node.elif]) {
      const passed = this.list(arm.clause.commands, arm === node ? at : inBranch(at))
      this.list(arm.then.commands, inBranch(after(passed, at)))
    }
    this.list(node.else?.commands ?? [], inBranch(at))
    return []
  }

  private command(node: Command, at: Position): void {
    const name = node.name && wordOf(node.name)
    const args = node.args.map((arg) => (arg.type === 'Word' ? wordOf(arg) : { value: arg.text, dynamic: true }))
    const words = name ? [{ ...name, dynamic: name.dynamic || this.functions.has(name.value) }, ...args] : args
    const assignments = node.prefix.filter((item) => item.type === 'Assignment')
    const command: SimpleCommand = {
      ...at,
      words,
      env: assignments.map(({ text }) => text),
      assigned: assignments.map(({ value }) => (value.type === 'Word' ? wordOf(value) : { value: '', dynamic: true })),
      redirects: [...at.redirects, ...node.redirects],
      operator: this.operator,
      reads: [],
      writes: [],
      silenced: false,
      mergesErrors: false,
    }
    this.operator = undefined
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
  return { ...at, role: 'incidental' }
}

function inBranch(at: Position): Position {
  return { ...at, inBranch: true }
}

function after(passed: number[], at: Position): Position {
  return passed.length === 0 ? at : { ...at, waitsFor: [...new Set([...at.waitsFor, ...passed])] }
}

function isNegated({ prefixes }: Pipeline): boolean {
  return prefixes.some(({ type }) => type === 'Negation')
}

/** As in `make || exit 1`. */
function exitsOnFailure(node: SyntaxNode): boolean {
  return node.type === 'AndOr' && node.operators.at(-1) === '||' && exits(node.commands.at(-1))
}

function exits(node: SyntaxNode | undefined): boolean {
  if (node?.type === 'BraceGroup') return exits(node.body.commands.at(-1)?.command)
  return node?.type === 'Command' && node.name?.value === 'exit'
}

export function wordOf({ value, parts, text }: SyntaxWord): Word {
  const word =
    parts === undefined || parts.every(isLiteral) ? { value, dynamic: false } : { value, dynamic: true, parts }
  return /^=./.test(text) ? { ...word, opensWithEquals: true } : word
}

function isLiteral(piece: SyntaxNode): boolean {
  return piece.type === 'DoubleQuoted' ? piece.parts.every(isLiteral) : LITERAL_PARTS.has(piece.type)
}
