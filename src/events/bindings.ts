// The binding language: plain data that says when a written rule comes up, and what must be true then.

export type OneOrMore<T> = T | T[]

/**
 * Describes things that an agent does. It matches if any of its subjects does and all of its limits do. With no subject
 * it matches whatever is within its limits.
 */
export interface ActionPattern {
  /** Subject: a command as it is typed, with any further arguments. */
  run?: OneOrMore<string>
  /** Subjects: globs of paths. `change` includes creating and deleting, and `commit` includes staging. */
  read?: OneOrMore<string>
  change?: OneOrMore<string>
  create?: OneOrMore<string>
  delete?: OneOrMore<string>
  commit?: OneOrMore<string>
  /** Subject: a tool's name. */
  tool?: OneOrMore<string>
  /** Subject: the opening of a statement, such as `DELETE` or `DELETE FROM accounts`. */
  sql?: OneOrMore<string>

  /** Limit: the command has no operands but those in `run`. */
  bare?: boolean
  /** Limit: the folder that the command runs in. `.` is the top of the checkout. */
  in?: OneOrMore<string>
  /** Limit: the branch that the command pushes to or creates, else the current one. */
  branch?: OneOrMore<string>
  /** Limit: values of a tool's arguments. */
  args?: Record<string, string>
  /** Limit: a regular expression found in the added lines, the message, the statement or the arguments. */
  text?: string
  /** Limit: as `text`, outside comments and strings. */
  code?: string
  /** Limit: as `text`, in the first line of a commit message or the title of a pull request. */
  title?: string
}

/** A string is short for `{ run }`. */
export type Patterns = OneOrMore<string | ActionPattern>

export const PATH_SUBJECTS = ['read', 'change', 'create', 'delete', 'commit'] as const
export const SUBJECTS = ['run', ...PATH_SUBJECTS, 'tool', 'sql'] as const
/** The limits that are regular expressions. */
export const TEXT_LIMITS = ['text', 'code', 'title'] as const

export type TextLimit = (typeof TEXT_LIMITS)[number]

/** As the `when` of a binding, the end of a turn. */
export const FINISH = 'finish'

/** A binding in full. It has at most one condition. With none, what it describes must not happen. */
export interface CheckBinding {
  type: 'check'
  /** It comes up at any of these, or at `FINISH`. */
  when: Patterns
  /** It does not come up at any of these. */
  except?: Patterns
  /** It comes up only once the session has done one of these. */
  after?: Patterns
  /** It is only for work on these paths, like a rule in a nested AGENTS.md. */
  within?: OneOrMore<string>

  /** Condition: this command is used in its place. */
  instead?: string
  /** Condition: the user's latest message asks for it. Words, if given, are other ways to ask. */
  asked?: true | string[]
  /** Condition: all of these have passed since `after` last happened, or else since code last changed. */
  passed?: Patterns
  /** Condition: all of these have happened at some time in the session. */
  done?: Patterns
  /** Nothing is checked. The rule's words are shown, once a session. */
  remind?: true
}

/** Short forms of the three most common bindings. A command is its words, such as `git push --force`. */
export type ShortBinding =
  | { type: 'forbid'; command: string; instead?: string }
  | { type: 'require'; command: string; flag: string }
  | { type: 'order'; first: string; before: string }

/** What an item means for calls. */
export type Binding = ShortBinding | CheckBinding

/** One call of an example. A string is a shell command that succeeds, or `FINISH`. */
export type ExampleCall =
  | string
  | { fail: string }
  | { read: string }
  | { edit: string; text?: string }
  | { write: string; text?: string }
  | { sql: string }
  | { tool: string; args?: Record<string, unknown> }

/** A short session that shows what a rule does. Its last call is the one that is judged. */
export interface RuleExample {
  expect: 'hold' | 'remind' | 'pass'
  calls: ExampleCall[]
  /** The user's message. */
  said?: string
  branch?: string
}

/**
 * Where a rule is written. ` … ` in the quote separates passages, such as a list's lead-in and one of its items. A
 * passage that ends in a line break must still end its line.
 */
export interface RuleSource {
  /** From the top of the checkout, or absolute. */
  file: string
  quote: string
  /** The file was read from the disk, so the rule ends if the file is gone. */
  mustExist?: boolean
}

/** A person's words with their bindings, from an active item or from a rules file. */
export interface WrittenRule {
  id: string
  /** What a hold quotes. */
  words: string
  /** The part of the words that gives the reason, which a shortened quote keeps. */
  consequence?: string
  /** The words are someone else's, and the user has accepted them. */
  approved?: boolean
  strict?: boolean
  /** It comes from a scope above the project's, and so holds in other repositories too. */
  everywhere?: boolean
  /** Set if the user said it in this session. Nobody has accepted it, so it holds in no other. */
  correction?: Correction
  bindings: Binding[]
  /** If there are any, the rule holds only while one of them still has its quote. */
  sources?: RuleSource[]
}

/** Words of the user that hold calls in the session in which they were said. */
export interface Correction {
  /** The `seq` of the candidate event, which has the words. */
  event?: number
  /** The words of a request to wait, such as "don't push yet", which has no candidate since it is not meant to last. */
  words?: string
  /** The `seq` and the time of the user's message. */
  turn: number
  at: string
  bindings: Binding[]
  /** Its words leave room for requests, as "unless I ask" does, so that one request does not end it. */
  allowsRequests?: boolean
  /** The user has written again since, so "never mind" is about something else. */
  isEarlier?: boolean
  /** The user's latest message may be asking for what it bans. */
  isSuspended?: boolean
}

export function isExclusion(glob: string): boolean {
  return glob.startsWith('!')
}
