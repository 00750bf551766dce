import type { ErrorPattern } from './pattern.js'

/** What shells, package managers and command-line libraries say of a bad command. */
export const SHELL: ErrorPattern[] = [
  {
    cause: 'no-program',
    patterns: [
      /command not found: §/, // zsh
      /§: (?:command )?not found$/, // bash, dash, ash
      /Unknown command: §$/, // fish
      /§ is not recognized as (?:an internal or external command|(?:a|the) name of a cmdlet)/, // cmd, PowerShell
      /Command §,? (?:was )?not found/i, // Ubuntu, pnpm, yarn, poetry
      /^(?:\S*\/)?env: §: No such file/,
      /failed to (?:run|execute) (?:command )?§: No such file/, // timeout, nohup
      /^§ was not found; run without arguments/, // Windows' stand-in for Python
      /Failed to spawn: §/, // uv
      /§: executable file not found/,
      /spawn §\s+ENOENT/,
      /Could not (?:locate|find) executable(?: §)?/, // Volta
      /could not determine executable to run/, // npx
    ],
  },
  {
    cause: 'not-executable',
    patterns: [/permission denied: §$/, /§: Permission denied$/, /§: (?:bad interpreter|cannot execute)/],
    otherwise: 'denied',
  },
  {
    cause: 'no-script',
    patterns: [
      /Missing script: §/i, // npm, pnpm
      /(?:Script|Command|Task) not found:? §/, // bun, deno
      /Command §(?: is)? not (?:found|defined)/, // yarn, pnpm, composer
      /Couldn't find a script named §/, // yarn 2
      /No rule to make target §\.? +Stop/,
      /[Dd]on't know how to (?:make|build task) §/, // BSD make, rake
      /[Jj]ustfile does not contain recipes? §/,
      /no task §(?: found)?/, // mise
      /Task § (?:not found|does not exist)/, // gradle, task
      /Could not find task §/, // turbo
      /Unknown lifecycle phase §/, // maven
      /None of the selected packages has a §/, // pnpm
      /no (?:test|bin|example|bench) target named §/, // cargo
    ],
  },
  {
    cause: 'bad-flag',
    patterns: [
      /(?:illegal|invalid|unknown|unrecognized) option -- §/i, // getopt
      /unknown shorthand flag: §/, // cobra
      /flag provided but not defined: §/, // Go
      /(?:unknown|unrecogni[sz]ed|invalid|unexpected|unsupported|illegal|bad|no such) (?:command[- ]line |compiler |cli )?(?:option|flag|switch|argument|predicate)s?(?:\(s\))?:? §/i,
      /Found argument § which wasn't expected/, // clap 2
      /(?:option|flag) §:? (?:is unknown|not recognized|is not (?:expected|supported|recognized))/i,
      /§:? (?:is not expected in this context|unknown primary or operator|invalid option)/, // biome, BSD find, bash
      /parameter cannot be found that matches parameter name §/, // PowerShell
    ],
  },
  {
    cause: 'bad-command',
    patterns: [
      /§ is not a \S{1,40} command/, // git, docker
      /(?:unknown|unrecogni[sz]ed|invalid|no such|unexpected) (?:sub)?command:? §/i,
      /§: unknown command/, // go
      /Unknown arguments?: §/, // yargs
    ],
  },
  {
    cause: 'bad-value',
    patterns: [
      /invalid (?:choice|value|argument):? §/i,
      /(?:argument|value) § is invalid/,
      /§ is not (?:one of|a valid)/,
    ],
    otherwise: 'misuse',
  },
  {
    cause: 'no-module',
    patterns: [/No module named §/, /Cannot find (?:module|package) §/, /cannot load such file -- §/],
    otherwise: 'dependencies',
  },
  {
    cause: 'no-package',
    patterns: [
      /No matching (?:distribution|version) found for §/,
      /§ is not in (?:this|the npm) registry/,
      /Unable to locate package §/,
      /No available formula with the name §/,
      /the crate § could not be found/,
    ],
  },
  {
    cause: 'syntax',
    patterns: [
      /^(?:\S*\/)?(?:ba)?sh: (?:-c|eval): (?:line \d+: )?(?:syntax error|unexpected EOF)/,
      /^(?:\S*\/)?(?:da)?sh: \d+: Syntax error/,
      /^(?:zsh|\(eval\)):(?:\d+:)? (?:parse error|unmatched|bad (?:substitution|pattern))/,
      /^jq: error: syntax error|failed to parse jq expression|regex parse error|^sed: (?:-e expression|\d+: ")|^awk: .{0,40}syntax error/,
      /is not a valid statement separator/, // && in Windows PowerShell
    ],
  },
]

/** Unlike `SHELL`, these are never tried before `WORK`, since they name no culprit and a test's output may quote them. */
export const SHELL_VAGUE: ErrorPattern[] = [
  { cause: 'no-glob', patterns: [/no matches found: |No matches for wildcard/] },
  {
    cause: 'branch-state',
    patterns: [
      /has no upstream branch|no tracking information|Updates were rejected/,
      /commit (?:your changes )?or stash|You have unstaged changes|resolve your current index/i,
    ],
  },
  {
    cause: 'unprepared',
    patterns: [
      /not a git repository|No configured push destination|can only install with an existing|Please tell me who you are|dubious ownership/,
      /not logged in|auth login|please log ?in|authentication required|Unable to locate credentials|ENEEDAUTH/i,
      /are not trusted|Cannot connect to the Docker daemon|externally-managed-environment|terraform init/,
      /unapplied migration|Migrations are pending|environment variable \S{1,80} (?:is )?(?:not set|required)/i,
    ],
  },
  {
    cause: 'misuse',
    patterns: [
      /^usage: /i,
      /accepts (?:at most )?\d+ arg|too (?:many|few) arguments|missing (?:required )?(?:operand|argument)|requires an argument|expected one argument|-r not specified|Unknown JSON field|does not (?:have|contain) the(?:se)? features?|arguments are required/i,
      /Try '.{1,60} --help'|not a (?:tty|terminal)|mutually exclusive|EUSAGE/,
    ],
  },
]

/** A project that has not been set up. These come before the patterns of `WORK`, which a test runner prints as well. */
export const DEPENDENCIES: ErrorPattern[] = [
  {
    cause: 'unprepared',
    patterns: [
      /Could not read package\.json|could not find `Cargo\.toml`|go\.mod file not found|does not contain main module|no makefile found/,
    ],
  },
  {
    cause: 'dependencies',
    patterns: [
      /ModuleNotFoundError: No module named|ImportError: No module named|cannot load such file --/,
      /(?<!TS2307: )Cannot find (?:module|package) ['"](?![./]|[A-Za-z]:)/,
      /node_modules missing|Couldn't find the node_modules state file|[Rr]un [`'"]?(?:npm|pnpm|yarn|bun|bundle|composer|poetry|pod) install/,
      /missing go\.sum entry|updates to go\.mod needed|no required module provides package|Could not find gem/,
      /Executable doesn't exist at|@prisma\/client did not initialize/,
    ],
  },
]
