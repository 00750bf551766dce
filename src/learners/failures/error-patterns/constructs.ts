import type { ConstructName } from '../../../calls/shell/constructs.js'
import type { ErrorPattern } from './pattern.js'
import { NO_GLOB } from './shell.js'

/** What a shell or a program says of each construct in calls/shell/constructs.ts. PowerShell's ids are in every language. */
export const CONSTRUCT_ERRORS: Record<ConstructName, RegExp> = {
  glob: /no matches found: (?:-|\S{0,300}(?:\?[\w[\]]{1,40}=|\[))/,
  flagStar: /No matches for wildcard '-/,
  findGlob: NO_GLOB,
  // What ran before may not have ended its last line.
  equals: /(?:zsh|\(eval\)):(?:\d+:)? \S{1,200} not found$/,
  status: /read-only variable: status$/,
  chain: /InvalidEndOfLine|'(?:&&|\|\|)' is not a valid statement separator/,
  input:
    /RedirectionNotSupported|MissingFileSpecification|Missing file specification after redirection|'<' operator is reserved/,
  nullDevice: /[A-Z]:\\dev\\null/,
  gnuSed: /^sed: (?:\d+: "|-I or -i may not be used with stdin)/,
  bsdSed: /^sed: can't read /,
}

const { glob, flagStar, findGlob, equals, status, chain, input, nullDevice, gnuSed, bsdSed } = CONSTRUCT_ERRORS

/** These count only where the call has the construct. */
export const CONSTRUCTS: ErrorPattern[] = [
  { cause: 'bare-pattern', patterns: [glob, flagStar, findGlob] },
  { cause: 'shell-syntax', patterns: [equals, status, chain, input, nullDevice, gnuSed, bsdSed] },
]

/**
 * A command that lacks an argument does so whatever the values of its others. Compilers, servers and commit messages
 * speak of missing arguments too, so these are the wordings of command-line libraries.
 */
export const MISSING_ARGUMENTS: ErrorPattern[] = [
  {
    cause: 'argument-required',
    patterns: [
      /error: the following (?:arguments are required|required arguments were not provided)/i, // argparse, clap
      /^(?:error: |│ )?missing (?:required )?(?:argument|option|parameter)s?:? ['"<\w-]/i, // click, commander, yargs
      /^(?!error:)[^\s:]{1,100}: missing (?:required )?(?:file )?(?:operand|argument|option)/i,
      /^(?:error: )?required (?:flag\(s\)|option) .{1,200} not (?:set|specified)/i, // cobra, commander
      /^Not enough non-option arguments|ErrorId : MissingMandatoryParameter/,
      /accepts \d+ arg\(s\), received 0|requires (?:at least|exactly) \d+ arg/,
    ],
  },
]
