export type PartKind =
  // Any call
  | 'call'
  | 'tool'
  // A way of writing that one shell or dialect refuses; a call made before the step that it needs; an error, for its remedy
  | 'construct'
  | 'order'
  | 'error'
  // Shell commands
  | 'program'
  | 'command'
  | 'subcommand'
  | 'script'
  | 'flag'
  | 'option'
  | 'operand'
  | 'arguments'
  | 'module'
  // Files, from any tool: the path exists; is read as a file; is a folder, yet read so; is read whole; is edited
  | 'path'
  | 'file'
  | 'folder'
  | 'whole'
  | 'edit'
  // SQL
  | 'table'
  | 'column'
  | 'function'
  | 'schema'
  | 'lookalike'
  | 'scan'
  | 'write'
  | 'insert'
  | 'shape'
  | 'value'
  // JSON arguments: the field is present; has this type; has a value of this format; has this value; names this route
  | 'field'
  | 'type'
  | 'format'
  | 'argument'
  | 'route'

/** Something whose presence on this machine is cheap to look up. */
export type ProbeTarget = { program: string } | { path: string }

/** A piece of a call that an error can name and a rule can be about. */
export interface Part {
  kind: PartKind
  /** Kind and identity. It is equal wherever the same thing is meant: `column singer.name`, `path src/db.ts`. */
  key: string
  /** For a column that may belong to several tables: its bare name as a key, and those tables. */
  among?: { key: string; tables: string[] }
  /** As written in the call, which is how an error names it. */
  name: string
  /** For a name in SQL that stands in quotes: with them. */
  quoted?: string
  /** For a table or a column: what its identity ends with, to tell apart a scope's databases, and the role that asks. */
  database?: { suffix: string; role?: string }
  /** What a replacement must share: the command of a flag, the table of a column, the field of an argument. */
  owner?: string
  /** For a tool's place in its session: hashes of the tools that have worked before it. */
  after?: readonly string[]
  /** Needed by the call but not written in it, like the folders above a file. It is never blamed by name. */
  implied?: boolean
  /** An earlier step of the same call may provide it, so no failure can be predicted from it. */
  unsure?: boolean
  /** It belongs to the machine rather than to the project. */
  local?: boolean
  /** A build, an install or another call makes it, so it comes and goes. */
  generated?: boolean
  /** The changes to the world, beside one to the part itself, after which a rule about it is suspended. */
  invalidatedBy?: string[]
  /** What to look for in order to tell whether it is still missing. */
  probe?: ProbeTarget
}

/**
 * How a step affects its call's outcome: `decisive` sets the exit status, `piped` would but for a pipe that hides its
 * failure, and `incidental` may fail, or never run, unnoticed.
 */
export type StepRole = 'decisive' | 'piped' | 'incidental'

/** One command of a script, one statement of a query, or the whole of any other call. */
export interface Step {
  words: string[]
  parts: Part[]
  role: StepRole
  /** The folder that a command runs in, from the top of its checkout. */
  folder?: string
  /** The keys of what its success changes in the world. */
  changes: string[]
  /** It only reads, like `ls` or `DESCRIBE`. */
  readOnly: boolean
  /** It edits files, like `sed -i` or `cat > file`, so running it again is no fix for anything. */
  edits?: boolean
  /** It deletes or publishes, so aiming it elsewhere, or loosening it, could do harm. */
  destructive?: boolean
  /** It is SQL that changes rows or definitions. */
  writes?: boolean
  /** Its errors are thrown away, so silence proves nothing. */
  silenced?: boolean
  /** Exit status 1 is one of its answers, as with `grep` or `diff`. */
  exit1IsAnswer?: boolean
  /** It builds, tests or lints, so its failures are normal work. */
  isBuildOrTest?: boolean
}

export type Family = 'shell' | 'sql' | 'file' | 'json'

/** A call, split into steps and parts. */
export interface ParsedCall {
  family: Family
  /** The call on one line, for people. */
  text: string
  /** The part that stands for this very call. */
  exact: Part
  steps: Step[]
  /** The database role that it runs as, if it says. */
  role?: string
}

/** Changes to the world that are broader than one part. */
export const CHANGES = {
  programs: 'any program',
  packages: 'any package',
  scripts: 'any script',
  workspace: 'any file',
  schema: 'any schema',
  tables: 'any table',
  definitions: 'any definition',
} as const

export function partKey(kind: PartKind, identity: string): string {
  return `${kind} ${identity}`
}

export function identityOf(part: Pick<Part, 'kind' | 'key'>): string {
  return part.key.slice(part.kind.length + 1)
}

/** A part's name with any quotes that it needs, and a column's without its table. */
export function writtenName({ kind, name, quoted }: Pick<Part, 'kind' | 'name' | 'quoted'>): string {
  return quoted ?? (kind === 'column' ? (name.split('.').at(-1) ?? '') : name)
}

export function part(
  kind: PartKind,
  identity: string,
  name: string,
  traits?: Omit<Part, 'kind' | 'key' | 'name'>,
): Part {
  return { kind, key: partKey(kind, identity), name, ...traits }
}
