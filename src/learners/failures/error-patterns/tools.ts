import type { Symptom } from './pattern.js'

/** What hosts, MCP servers and schema validators say of a tool or its arguments. */
export const ARGUMENTS: Symptom[] = [
  {
    cause: 'no-tool',
    patterns: [
      /No such tool|unknown tool|unsupported (?:custom tool )?call|\btool \S{1,200} (?:was )?not found|is not a valid tool/i,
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
  {
    cause: 'bad-value',
    patterns: [
      /\binvalid\b|\bmalformed\b|must be one of|is not (?:one of|a valid|valid)|\bnon-[a-z]+ id|validation ?error/i,
    ],
  },
]

export const LOOKUPS: Symptom[] = [
  {
    cause: 'not-found',
    patterns: [
      /not found|does(?: not|n't) exist|\bno such\b|\bno \w+ found|could not find|\bunknown \w+: |(?:status(?: code)?|HTTP):? 404/i,
    ],
  },
]
