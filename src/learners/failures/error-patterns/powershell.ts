import type { ErrorPattern } from './pattern.js'

/** The echo of a command, with the word at fault underlined. */
const UNDERLINED = /^\+ (.*)\n\+ ( *)(~+)/m

/**
 * Windows PowerShell translates its messages, but ends each with a category and an id that are the same in any
 * language. PowerShell 7 prints the message alone.
 */
export const POWERSHELL: ErrorPattern[] = [
  { cause: 'no-program', patterns: [/ObjectNotFound: \(§:String\) \[\]/, /ErrorId : CommandNotFoundException/] },
  {
    cause: 'no-path',
    patterns: [/ObjectNotFound: \(§:String\) \[[\w-]{1,60}\][,，\s]{1,20}ItemNotFound/, /ErrorId : PathNotFound/],
  },
  {
    cause: 'bad-flag',
    patterns: [
      /^\+ .{1,300}\n\+ {1,300}~{1,200}\n(?:.{0,300}\n){1,2}.{0,40}FullyQualifiedErrorId : (?:NamedParameterNotFound|AmbiguousParameter,)/,
    ],
    culprit: (_, { line }) => underlinedWord(line),
  },
  {
    cause: 'bad-flag',
    patterns: [
      /cannot be found that matches parameter name §/,
      /parameter name § is ambiguous/,
      /ErrorId : NamedParameterNotFound/,
    ],
  },
  {
    cause: 'bad-value',
    patterns: [
      /Cannot bind parameter '\w{1,60}'\. Cannot convert (?:the )?(?:value )?§/,
      /argument (?:transformation )?on parameter '\w{1,60}'\. (?:The argument )?§ (?:is not|does not belong)/,
    ],
    otherwise: 'misuse',
  },
  {
    cause: 'not-found',
    patterns: [/The specified module § was not loaded/, /Cannot find an? \w{1,20} with (?:the )?name §/],
  },
  {
    cause: 'misuse',
    patterns: [
      /PositionalParameterNotFound|A positional parameter cannot be found|Parameter set cannot be resolved|AmbiguousParameterSet/,
    ],
  },
  { cause: 'syntax', patterns: [/^ParserError: |CategoryInfo {1,20}: ParserError: /] },
]

function underlinedWord(error: string): string | undefined {
  const [, command = '', indent = '', underline = ''] = UNDERLINED.exec(error) ?? []
  return command.slice(indent.length, indent.length + underline.length) || undefined
}
