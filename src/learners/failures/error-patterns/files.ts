import type { Symptom } from './pattern.js'

/** What programs and file tools say of a path. */
export const PATHS: Symptom[] = [
  {
    cause: 'no-path',
    patterns: [
      /no such file or directory|ENOENT|FileNotFoundError/i,
      /(?:file|path|directory|folder)(?: or directory)? (?:does not exist|not found)|no file was found/i,
      /can't (?:cd to|open)|cannot open \S{1,200}: No such|Could not open input file|Unable to access jarfile|fatal: invalid reference|directory not found/,
      /cannot find (?:the )?(?:path|file)|pathspec .{1,200} did not match|unknown revision or path not in the working tree/i,
    ],
  },
  { cause: 'is-folder', patterns: [/EISDIR|is a directory/i], otherwise: 'misuse' },
]

/** What the hosts' file tools say. */
export const FILE_TOOLS: Symptom[] = [
  {
    cause: 'unread',
    patterns: [
      /has not been read yet|has been (?:unexpectedly )?modified since|must read (?:the )?file|read (?:it|the file) (?:first|before)/i,
    ],
  },
  {
    cause: 'no-match',
    patterns: [
      /String to replace not found|could not find the string to replace|old_?str(?:ing)? (?:was )?not found|did not appear verbatim/i,
      /Failed to find (?:expected lines|context)|Could not find exact match/,
      /Found \d+ matches of the string|Multiple occurrences|[Ee]xpected \d+ occurrences?|No changes to (?:make|apply)/,
    ],
  },
]

/** Limits that any tool may have. */
export const SIZES: Symptom[] = [
  {
    cause: 'too-large',
    patterns: [
      /exceeds (?:the )?max(?:imum)?(?: allowed)? (?:size|tokens|length)|(?:file|result|response|payload|entity) (?:is )?too large/i,
    ],
  },
]
