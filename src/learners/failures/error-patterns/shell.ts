import { MISSING_NAMES } from './missing-names.js'
import { type ErrorPattern, onlyWord, wordAfter } from './pattern.js'
import { POWERSHELL } from './powershell.js'

/** What zsh and fish say of a pattern that matches no file. */
export const NO_GLOB = /: (?:no matches found: |No matches for wildcard)/

/** What shells, package managers and command-line libraries say of a bad command. */
export const SHELL: ErrorPattern[] = [
  ...POWERSHELL,
  ...MISSING_NAMES,
  {
    // The Microsoft Store's stand-in says this under each of its names, and in the user's language.
    cause: 'no-program',
    patterns: [/^Python was not found; run without arguments/, /^.{0,30}Python.{0,40};.{0,120}Microsoft.Store/],
    culprit: onlyWord(/^python3?(?:\.exe)?$/),
  },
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
      /Failed to spawn: §/, // uv
      /§: executable file not found/,
      /spawn §\s+ENOENT/,
      /Could not (?:locate|find) executable(?: §)?/, // Volta
      /could not determine executable to run/, // npx
    ],
  },
  {
    cause: 'not-executable',
    patterns: [
      /permission denied: §$/,
      /§: Permission denied$/,
      /§: (?:bad interpreter|cannot execute)/,
      /§ exists but is not an executable file/,
    ],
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
    ],
  },
  {
    cause: 'no-path',
    patterns: [
      /error occurred while redirecting file §\n.{0,300}(?:does not exist|No such file)/, // fish
      /Error encountered while sourcing file §:\n.{0,20}No such file/, // fish
      /(?:manifest path|[Cc]onfig(?:uration)? file|[Dd]irectory|[Pp]ath) § (?:does not exist|not found)(?! in ')/,
      /bad source, source=§/, // git
      /^error: Module not found §/, // bun, deno
      /No such file or directory \(os error 2\)\n {0,8}--> §:1:1/, // ruff
      /ModuleNotFound resolving § \(entry point\)/, // bun
      /(?:couldn't find env file|No environment file found at): §/, // compose, uv
      /^(?:cd|error): § is not a directory/, // fish, cargo
      /cd: §: Not a directory/,
      /Test filter § had no matches/, // bun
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
      /(?:option|flag) §:? (?:is unknown|not recognized|is not (?:expected|supported|recognized)|does not exist)/i,
      /§:? (?:is not expected in this context|unknown primary or operator|(?:invalid|unknown) option)/, // biome, BSD find, bash, fish
      /Unsupported option name \(§\)/, // yarn 2
    ],
  },
  {
    // Go names the group, and not the word that the group lacks.
    cause: 'bad-command',
    patterns: [/^go (?:mod|work): unknown command/],
    culprit: wordAfter(/^(?:mod|work)$/),
  },
  {
    cause: 'bad-command',
    patterns: [
      /§ is not a \S{1,40} command/, // git, docker
      /(?:unknown|unrecogni[sz]ed|invalid|no such|unexpected) (?:sub)?command:? §/i,
      /unknown (?:command: (?:docker|podman) |docker command: ")(?:[\w-]{1,40} ){0,3}§$/,
      /§(?<! mod| work): unknown command/, // go
      /^error: § unknown command/, // bun
      /can't be assumed due to unexpected token §/, // git stash
      /^go help §: unknown help topic/,
      /The (?:requested )?command § does not exist/, // poetry
      /Unknown arguments?: §/, // yargs
    ],
  },
  {
    cause: 'bad-value',
    patterns: [
      /invalid (?:choice|(?:int |float )?value|argument):? §/i,
      /Unknown rule selector §/, // ruff
      /(?:argument|value) § is invalid/,
      /§ is not (?:one of|a valid)/,
      /^(?:fatal:|npm error) (?:invalid|unknown|unsupported) (?:[\w-]{1,20} ){0,2}(?:format|version|mode|field name):? §/i,
      /^error: (?:unknown [\w ]{1,40}|could not parse) §(?: in --|\. Number of)/, // git, cargo
      /^docker: invalid [\w ]{1,40}: §(?:$|: must be)/,
      /does not (?:contain|have) (?:this|these|the) features?:? §/, // cargo
      /^-\w{1,40}=§ not supported/, // go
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
      /^fish: (?:Unexpected |Unsupported use|Missing end|Expected |Variables cannot|\S{1,4} is not |'\w{1,10}' outside of|command substitutions not allowed|Invalid )/,
      /is not a valid statement separator/, // && in Windows PowerShell
    ],
  },
]

/** Unlike `SHELL`, these are never tried before `WORK`, since they name no culprit and a test's output may quote them. */
export const SHELL_VAGUE: ErrorPattern[] = [
  { cause: 'no-glob', patterns: [NO_GLOB] },
  {
    cause: 'branch-state',
    patterns: [
      /has no upstream branch|no tracking information|Updates were rejected/,
      /commit (?:your changes )?or stash|You have unstaged changes|resolve your current index/i,
      /^No stash entries found|is already (?:checked out|used by worktree) at|There is no merge to abort|(?:no [\w -]{1,30}|operation not) in progress|Cannot delete branch .{1,200} (?:checked out|used by worktree) at|no upstream configured|You have not concluded your merge|You are not currently on a branch|Need to specify how to reconcile/i,
    ],
  },
  {
    cause: 'unprepared',
    patterns: [
      /not a git repository|No configured push destination|can only install with an existing|Please tell me who you are|dubious ownership/,
      /not logged in|auth login|please log ?in|authentication required|Unable to locate credentials|ENEEDAUTH/i,
      /are not trusted|Cannot connect to the Docker daemon|externally-managed-environment|terraform init/,
      /unapplied migration|Migrations are pending|environment variable \S{1,80} (?:is )?(?:not set|required)/i,
      /^The following paths are ignored by one of your \.gitignore/,
    ],
  },
  {
    cause: 'misuse',
    patterns: [
      /^usage: /i,
      /accepts (?:at most )?\d+ arg|too many arguments|requires an argument|expected one argument|-r not specified|Unknown JSON field/i,
      /must come before non-option arguments|flags cannot be placed before|is only accepted on the nightly|can only be used (?:together )?with|cannot be used with|Wrong expression passed to|Invalid version request|^docker: invalid |^error: --[\w-]{1,40} must be /,
      /^fatal: (?:you must specify|not removing .{1,200} recursively|a branch is expected|clean\.requireForce)|key does not contain a section/,
      /^See 'kubectl .{1,60} -h' for help|^error: Required resource not specified|\(see 'go help |^error: "--[\w-]{1,40}" takes one argument/,
      /Try '.{1,60} --help'|not a (?:tty|terminal)|mutually exclusive|EUSAGE/,
    ],
  },
]

/** A project that has not been set up. These come before the patterns of `WORK`, which a test runner prints as well. */
export const DEPENDENCIES: ErrorPattern[] = [
  {
    cause: 'unprepared',
    patterns: [
      /Could not read package\.json|could not find `Cargo\.toml`|go\.mod file not found|does not contain main module|cannot find main module|no go\.work file found|no makefile found/,
      /No `pyproject\.toml` found|could not find a (?:pyproject\.toml|package\.json) file|^Usage Error: No project found|no configuration file provided/,
      /No (?:justfile|package\.json \(.{1,60}\) was) found|does not appear to be a Python project|no repositories configured/,
      /No virtual environment found|Unable to find lockfile at|lockfile .{0,40}needs to be updated/,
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
