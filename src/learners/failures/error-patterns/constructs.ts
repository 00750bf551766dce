import type { ConstructName } from '../../../calls/shell/constructs.js'
import type { ErrorPattern } from './pattern.js'
import { NO_GLOB } from './shell.js'

/** What a shell or a program says of each construct in calls/shell/constructs.ts. PowerShell's ids are in every language. */
export const CONSTRUCT_ERRORS: Record<ConstructName, RegExp> = {
  glob: /(?:no matches found: |No matches for wildcard ')(?:-|\S{0,300}(?:\?[\w[\]]{1,40}=|\[))/,
  findGlob: NO_GLOB,
  equals: /^(?:zsh|\(eval\)):(?:\d+:)? \S{1,200} not found$/,
  status: /read-only variable: status$/,
  chain: /InvalidEndOfLine|'(?:&&|\|\|)' is not a valid statement separator/,
  input:
    /RedirectionNotSupported|MissingFileSpecification|Missing file specification after redirection|'<' operator is reserved/,
  nullDevice: /[A-Z]:\\dev\\null/,
  gnuSed: /^sed: (?:\d+: "|-I or -i may not be used with stdin)/,
  bsdSed: /^sed: can't read /,
}

const { glob, findGlob, equals, status, chain, input, nullDevice, gnuSed, bsdSed } = CONSTRUCT_ERRORS

/** These count only where the call has the construct. */
export const CONSTRUCTS: ErrorPattern[] = [
  { cause: 'bare-pattern', patterns: [glob, findGlob] },
  { cause: 'shell-syntax', patterns: [equals, status, chain, input, nullDevice, gnuSed, bsdSed] },
]

/** A command that lacks an argument does so whatever the values of its others. */
export const MISSING_ARGUMENTS: ErrorPattern[] = [
  {
    cause: 'argument-required',
    patterns: [
      /arguments? (?:are|is) required|required arguments? (?:were|was) not provided|[Mm]issing (?:required )?(?:file )?(?:operand|argument|option|parameter)/,
      /required (?:flag\(s\)|option) .{1,200} not (?:set|specified)|Not enough non-option arguments|too few arguments|MissingMandatoryParameter/,
      /accepts \d+ arg\(s\), received 0|requires (?:at least|exactly) \d+ arg/,
    ],
  },
]
