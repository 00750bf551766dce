import type { ErrorPattern } from './pattern.js'

/** What test runners, compilers, linters and version control say when the work itself is at fault. */
export const WORK: ErrorPattern[] = [
  {
    cause: 'work',
    patterns: [
      // Tests
      /^[ \t]{0,8}(?:--- FAIL|FAIL(?:ED)?\b|not ok \d|\(fail\))|\b[1-9]\d* (?:failed|failing|fail|failures?)\b|AssertionError|test result: FAILED/,
      /^ERROR: \w+ \(|Failures: [1-9]|={5} (?:FAILURES|ERRORS) ={5}|^panic: |panicked at/,
      // `gh pr checks`
      /\t(?:fail|pending)\t|^no (?:required )?checks reported on /,
      // Compilers and linters
      /\berror(?: (?:TS|CS)\d+|\[E\d+\])|^[^\s:]{1,300}\.\w{1,6}:\d+:\d+:? |^[^\s:]{1,300}\.\w{1,6}:\d+: (?:fatal )?error/,
      /\d problems? \(|Found \d+ errors?|^\d+ issues:|would reformat|Code style issues|undefined reference to|import cycle not allowed/,
      /could not compile|BUILD FAIL|Build failed|Failed to compile|COMPILATION ERROR/,
      // A crash of the program under development, and a merge to resolve
      /^Traceback \(most recent call last\)|^(?:Syntax|Indentation|Type|Reference|Range)Error\b|^Exception in thread/,
      /^CONFLICT \(|could not apply [\da-f]{7}|Automatic merge failed/,
    ],
  },
]

/** A task runner's last word on a task that failed. It shows a failure that a pipe hides, whatever the task is. */
export const FAILED_TASK: ErrorPattern[] = [
  {
    cause: 'work',
    patterns: [
      /^g?make(?:\[\d+\])?: \*\*\* .{0,200}Error \d|\bELIFECYCLE\b|^npm (?:error|ERR!) (?:code [1-9]|Lifecycle script)/,
      /^error(?:: script ".{1,200}" exited with code| Command failed with exit code|: Recipe .{1,200} failed)/,
      /\bERROR task failed|^task: Failed to run task|\.{5}Failed$/,
    ],
  },
]

/** Faults of the surroundings, in any tool's words. */
export const SURROUNDINGS: ErrorPattern[] = [
  { cause: 'deadlock', patterns: [/\bdeadlock/i] },
  {
    cause: 'lock',
    patterns: [
      /\.lock': File exists|Could not get lock|waiting for file lock|is locked|EBUSY|EADDRINUSE|address already in use/i,
    ],
  },
  {
    cause: 'transient',
    patterns: [
      /rate.?limit|too many requests|temporar(?:il)?y (?:unavailable|failure)|try again (?:later|in)|overloaded|throttl/i,
      /service unavailable|bad gateway|gateway time-?out|internal server error|(?:status(?: code)?|HTTP(?:\/[\d.]+)?|error):? (?:429|50[0234])\b/i,
      /ECONNRESET|ECONNREFUSED|ETIMEDOUT|EAI_AGAIN|ENOTFOUND|ENOSPC|No space left on device|socket hang up|fetch failed/,
      /connection (?:reset|refused|timed out|closed|terminated)|could not resolve host|failed to connect|network (?:is unreachable|error)|handshake timeout|i\/o timeout/i,
    ],
  },
  {
    cause: 'timeout',
    patterns: [/timed out|timeout (?:of \S{1,20} )?exceeded|deadline exceeded|exceeded the timeout|TimeoutError/i],
  },
  {
    cause: 'denied',
    patterns: [
      /invalid (?:api.?key|token|credentials?|password)|permission denied|access (?:is )?denied|not permitted|EACCES|EPERM|read-only file system|forbidden|unauthori[sz]ed|not authori[sz]ed|(?:status(?: code)?|HTTP):? 40[13]\b/i,
    ],
  },
  {
    cause: 'constraint',
    patterns: [/already exists|is already initialized|cannot be run on existing|must be unique|duplicate key/i],
  },
]

/** How hosts say that a call was refused or cancelled. Only the start of an output counts: the rest may quote it. */
export const DECLINED =
  /user doesn't want to|Request interrupted|Permission (?:to use|for this).{0,300} denied|requested permissions to|User (?:rejected|denied|cancell?ed|did not allow)|(?:rejected|aborted|cancell?ed) by (?:the )?user|tool use was rejected|Sibling tool call errored|Cancelled: parallel|Operation cancelled/i

/**
 * How hosts say that a hook, a permission rule or a policy kept a call from running. Git's hooks and servers use
 * similar words, so each is the host's own phrase at the start of a line.
 */
export const BLOCKED: RegExp[] = [
  // Claude Code
  /^(?:Hook )?PreToolUse:\S{1,200} (?:hook|denied this tool)|^Blocked by hook|operation blocked by hook|^Execution stopped by (?:PreToolUse )?hook/m,
  /^This (?:Bash )?command (?:requires approval|contains multiple operations)|^Blocked: sleep \d/m,
  /^File is in a directory that is denied by your permission|For security, Claude Code may only /m,
  // Codex, Copilot CLI
  /^(?:(?:Command|Tool call) blocked|Denied) by PreToolUse hook|^Permission denied and could not request permission/im,
  /` rejected: (?:blocked by policy|policy forbids)|^exec_command failed.{0,200}Rejected\(|^patch rejected: /m,
  // Gemini CLI, Cursor, OpenCode
  /^Tool execution (?:blocked|(?:for "[^"]{1,200}" )?(?:denied by policy|requires user confirmation))/m,
  /^(?:Command execution|File read|MCP tool execution) was blocked by a hook|^The terminal command was rejected by a hook/m,
  /^The user has specified a rule which prevents you/m,
]

/** What hosts put before a refusal. */
export const HOST_PREFIX = /^(?:<tool_use_error>|Error executing tool \S{1,200}: |Error: |Rejected: ){1,3}/gm

/** How hosts open an error about a tool's arguments or its absence. */
export const TOOL_REFUSED =
  /^(?:<tool_use_error>)?(?:InputValidationError: |Error: No such tool available|Invalid (?:input|arguments) for tool )/
