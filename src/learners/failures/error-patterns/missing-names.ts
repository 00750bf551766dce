import { type ErrorPattern, onlyWord, wordAfter } from './pattern.js'

/** Only these count, since a program under test may say that it cannot find any other kind of thing. */
const THING =
  '(?:branch|tag|remote|revision|package(?:\\(s\\))?|workspace|dependency|extra|group|profile|toolchain|context|namespace|service|repo(?:sitory)?|release)'

/**
 * What programs say of a name that a repository, a project or a configuration does not define. Any change may define
 * it, so its rule is suspended by any.
 */
export const MISSING_NAMES: ErrorPattern[] = [
  {
    cause: 'not-found',
    patterns: [
      // git
      /^merge: § - not something we can merge/,
      /^(?:fatal|error): (?:invalid upstream|bad (?:revision|object|sha1 reference)|could not lookup commit|(?:not a valid|invalid|malformed) (?:object|commit) name:?|does not point to a valid commit|couldn't find remote ref|no such (?:branch|commit|ref):?|failed to resolve|could not resolve) §/i,
      /^(?:fatal|error): § (?:does not appear to be a git repository|is not a (?:commit|working tree|valid reference))/,
      /^error: unable to delete §: remote ref does not exist/,
      /^error: src refspec § does not match any/,
      /^fatal: path § (?:does not exist|exists on disk, but not) in '/,
      // cargo, go, uv, npm, yarn, bun, kubectl
      /package ID specification § did not match/,
      /no (?:test|bin|example|bench) target named §/,
      /could not find specification for target §/i,
      /^package § is not in (?:std|GOROOT)/,
      /^go: module §: not a known dependency/,
      /^doc: no symbol § in package/,
      /^ERROR: module or package not found: §/,
      /workspace does not have a member §/,
      /No workspaces found:\n.{0,20}--workspace=§/,
      /^Usage Error: Pattern § doesn't match any packages/,
      /filters did not match any test files.{0,300}\n +§/,
      /^error: regex § matched 0 tests/,
      /^ERROR: Error importing plugin §/,
      /(?:specified context:|cannot (?:delete|rename) (?:the )?context) §(?:$|,? (?:it's )?not in )/,
      /Cannot remove §: (?:project has no|no such dependency)/,
      /^error: § is not installed$/,
      // Any program
      new RegExp(
        `\\b${THING} § (?:(?:was |is )?not (?:found|defined|installed)|does not exist|could not be found)`,
        'i',
      ),
      new RegExp(`\\b(?:no such|unknown) ${THING}:? §`, 'i'),
      new RegExp(`\\bno ${THING} (?:named|exists with the name:) §`, 'i'),
    ],
  },
  {
    // pytest gives a test's id in full, and the id may have spaces or quotes.
    cause: 'not-found',
    patterns: [/^ERROR: not found: §/],
    culprit: (words, { line }) => words.find((word) => line.endsWith(`/${word}`)) ?? onlyWord(/::/)(words),
  },
  { cause: 'not-found', patterns: [/^error: no library targets found/], culprit: onlyWord(/^--(?:lib|doc)$/) },
  {
    cause: 'not-found',
    patterns: [/No (?:packages|projects) matched the filter/],
    culprit: wordAfter(/^(?:-F|--filter)$/),
  },
  { cause: 'not-found', patterns: [/^fatal: Needed a single revision/], culprit: wordAfter(/^--verify$/) },
  { cause: 'not-found', patterns: [/^=* ?\d{1,6} deselected in /], culprit: wordAfter(/^-k$/) },
]
