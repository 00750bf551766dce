import type { ErrorPattern } from './pattern.js'

/** What hosts, MCP servers and schema validators say of a tool or its arguments. */
export const ARGUMENTS: ErrorPattern[] = [
  {
    cause: 'no-tool',
    patterns: [
      /No such tool|unknown tool|unsupported (?:custom tool )?call|\btool \S{1,200} (?:(?:was )?not found|does not exist)|is not a valid tool/i,
      /tried to call unavailable tool/,
      // The tool could not start its own helper, whatever it was asked.
      /posix_spawn|spawn \S{1,300} ENOENT/,
    ],
  },
  {
    cause: 'bad-field',
    patterns: [
      /(?:unexpected|unknown|unrecogni[sz]ed|unsupported) (?:keyword )?(?:parameter|argument|field|property|key)(?:s|\(s\))?(?: in object)?:? §/i,
      /Additional properties are not allowed \(§/,
      /§\n +(?:Extra inputs are not permitted|Unexpected keyword argument)/,
    ],
  },
  {
    cause: 'field-required',
    patterns: [
      /required parameter § is missing/i,
      /(?:missing(?: \d)? required|must have required) (?:positional |keyword-only )?(?:parameter|argument|field|property)s?:? §/i,
      /§ is (?:a )?required/,
      /^(?:Invalid input: | {2}- )?§: (?:Required|missing)$/,
      /Missing key\n +at \[§\]/,
      /§\n +(?:Field required|Missing required argument)/,
    ],
  },
  {
    cause: 'bad-type',
    patterns: [
      /parameter § type is expected as/,
      /§ (?:must|should) be (?:an? |of type )?(?:string|number|integer|boolean|array|object)$/,
      /§\n +Input should be a valid (?:string|integer|number|boolean|list|dictionary)/,
    ],
  },
]

/** What an application says of a call that another must come before. */
export const OUT_OF_ORDER: ErrorPattern[] = [
  {
    cause: 'out-of-order',
    patterns: [
      /\b(?:must|needs? to|has to|have to|please|should)\b.{1,80}\bfirst\b(?! ?[a-z_])|\b(?:must|please) first\b/i,
      /\b(?:call|run|use|invoke) \S{1,80}(?: tool)? (?:first|before)\b|\bbefore (?:calling|using|you can)\b/i,
      /\b(?:is|been|are) not (?:yet )?(?:verified|initiali[sz]ed)\b|\bnot (?:yet )?been (?:verified|initiali[sz]ed)\b|\bno active \w+/i,
    ],
  },
]

/** Words so common that they are tried after the more exact patterns. */
export const BAD_VALUES: ErrorPattern[] = [
  {
    cause: 'bad-value',
    patterns: [
      /\binvalid\b|\bmalformed\b|must be one of|is not (?:one of|a valid|valid)|must (?:match|be in|be an? (?:valid|ISO|UUID))|does not match (?:the )?(?:format|pattern)|(?:could|can) ?not (?:be )?parse|\bnon-[a-z]+ id|validation ?error/i,
    ],
  },
]

/** What any tool says of a record that it cannot find. */
export const LOOKUPS: ErrorPattern[] = [
  {
    cause: 'not-found',
    patterns: [
      /not found|does(?: not|n't) exist|\bno such\b|\bno \w+ found|could not find|\bunknown \w+: |(?:status(?: code)?|HTTP):? 404/i,
    ],
  },
]

/** What programs and file tools say of a path. */
export const PATHS: ErrorPattern[] = [
  {
    cause: 'no-path',
    patterns: [
      /no such file or directory|ENOENT|FileNotFoundError/i,
      /(?:file|path|directory|folder)(?: or directory)? (?:does not exist|not found)|no file was found/i,
      /^File .{1,300} not found$|^Search paths do not exist/,
      /can't (?:cd to|open)|cannot open \S{1,200}: No such|Could not open input file|Unable to access jarfile|fatal: invalid reference|directory not found/,
      /cannot find (?:the )?(?:path|file)|pathspec .{1,200} did not match|unknown revision or path not in the working tree/i,
    ],
  },
  { cause: 'is-folder', patterns: [/EISDIR|is a directory/i], otherwise: 'misuse' },
]

/** What the hosts' file tools say. */
export const FILE_TOOLS: ErrorPattern[] = [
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
      /^Could not find (?:oldString|the exact text|edits\[)|^No match found|^No changes made|^Found \d+ occurrences of/,
      /^(?:Found multiple matches|Multiple matches found)/,
    ],
  },
]

/** Limits that any tool may have. */
export const SIZES: ErrorPattern[] = [
  {
    cause: 'too-large',
    patterns: [
      /exceeds (?:the )?max(?:imum)?(?: allowed)? (?:size|tokens|length)|(?:file|result|response|payload|entity) (?:is )?too large/i,
    ],
  },
]
