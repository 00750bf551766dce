import { wordSet } from '../../events/text/word-set.js'

// What is known about common programs. An unknown program gets the narrowest rules, so a gap here can cost a hold,
// but causes no wrong one.

/**
 * Programs, each with a pattern for what follows its name. A hook then compiles only the patterns of the program that
 * it meets; as one pattern, such a table would cost every hook up to a millisecond.
 */
export type Commands = Record<string, RegExp>

export function isAmong(commands: Commands, text: string): boolean {
  return Object.entries(commands).some(([names, rest]) =>
    names.split(', ').some((name) => text.startsWith(name) && rest.test(text.slice(name.length))),
  )
}

/** Part of every shell, so never missing. An error that names `test` is about a project's script. */
export const BUILTINS = wordSet('cd echo set . : pwd exit return type kill test')

/** Part of bash, and so never on PATH to be found. Another shell may lack them. */
export const BASH_BUILTINS = wordSet(`pushd popd printf export unset source eval exec command [ true false read local
  declare alias wait trap shift time ulimit umask shopt mapfile readarray let typeset readonly getopts hash jobs disown
  builtin`)

/** They only read. actions/read-only.ts has the exceptions, and the programs that do when their arguments say so. */
export const READ_ONLY_PROGRAMS =
  wordSet(`ls ll tree cat bat head tail less wc grep egrep fgrep rg ag ack fd stat file du df pwd echo
  printf which whereis type command test [ true false : diff cmp sort uniq cut tr nl awk jq yq xxd od realpath readlink
  basename dirname date whoami id uname printenv env ps pgrep lsof man sleep cd pushd popd column set export more tac rev comm
  paste seq strings hexdump base64 md5 md5sum shasum sha1sum sha256sum nproc free uptime netstat dig nslookup
  read wait jobs exit break continue`)

export const READ_ONLY_GIT_COMMANDS = wordSet(`status log diff show blame grep ls-files ls-tree rev-parse cat-file
  describe shortlog merge-base rev-list ls-remote for-each-ref show-ref name-rev check-ignore check-attr check-ref-format
  diff-tree diff-index diff-files range-diff cherry count-objects help version`)

/** Exit status 1 means "no" or "they differ". */
export const EXIT_1_IS_ANSWER = wordSet(
  'grep egrep fgrep rg ag ack find diff cmp test [ which whereis type command pgrep pkill lsof',
)

/** Every operand is a path that must exist. */
export const READERS = wordSet(
  'ls tree cat bat head tail less wc stat file du nl xxd od diff cmp cd pushd rm rmdir sort',
)

/** The first operand is a pattern or a mode, and the rest must exist. */
export const PATTERN_READERS = wordSet('grep egrep fgrep rg ag sed awk jq chmod chown')

/** They move files about, and stand in for nothing else. */
export const FILE_MOVERS = wordSet('rm rmdir mv cp ln mkdir touch chmod chown tee tar unzip sed git')

/** The first operand is a script that must exist, and later flags are the script's. */
export const INTERPRETER =
  /^(?:python[\d.]*|pypy3?|node|tsx|ts-node|ruby|perl|php|lua|Rscript|sh|bash|zsh|dash|source|\.)$/

/** They run tasks that the project defines, so what they accept depends on the folder. */
export const TASK_RUNNERS = wordSet('npm pnpm yarn bun deno make just task mise turbo nx rake composer gradle gradlew')

/** Their flags differ between systems, and short ones can be joined, as in `-la`. */
export const SYSTEM_TOOLS = new Set([
  ...READ_ONLY_PROGRAMS,
  ...READERS,
  ...PATTERN_READERS,
  ...wordSet('cp mv ln mkdir touch tar find xargs base64 curl wget tee kill pkill mktemp'),
])

/** No package of a project changes what they accept. */
export const STANDALONE = wordSet('git gh docker podman kubectl helm go terraform aws gcloud az brew')

/** Programs that only build, test or lint. One that runs named tasks belongs in `TASK_RUNNERS` too. */
export const BUILD_AND_TEST_PROGRAMS =
  wordSet(`pytest py.test unittest tox nox mypy pyright flake8 pylint black isort tsc eslint prettier
  jest mocha ava gcc g++ cc clang clang++ rustc javac gofmt shellcheck rspec rubocop phpunit ctest ninja`)

/** A subcommand, script or program that builds, tests or lints. */
export const BUILD_AND_TEST_WORDS = wordSet(`
  test tests runtests vitest lint check checks typecheck build compile vet clippy verify fmt format ci e2e`)

/** How many words after the program name its subcommand, where that is known. */
export const SUBCOMMAND_DEPTH = new Map<string, number>([
  ...[...SYSTEM_TOOLS, ...BUILD_AND_TEST_PROGRAMS, 'psql', 'mysql', 'sqlite3', 'ssh'].map((name): [string, number] => [
    name,
    0,
  ]),
  ...[
    ...TASK_RUNNERS,
    ...wordSet('git go cargo pip pip3 uv poetry docker podman kubectl helm brew apt apt-get terraform'),
  ]
    .concat(...wordSet('ruff biome golangci-lint vitest dotnet mvn systemctl'))
    .map((name): [string, number] => [name, 1]),
  ['gh', 2],
  ['aws', 2],
  ['gcloud', 3],
  ['az', 3],
])

/** Subcommands that have subcommands of their own. */
export const COMMAND_GROUPS = new Set([
  ...['stash', 'worktree', 'remote', 'submodule'].map((word) => `git ${word}`),
  ...['compose', 'image', 'container', 'volume', 'network', 'buildx', 'system', 'context'].map(
    (word) => `docker ${word}`,
  ),
  ...[...TASK_RUNNERS].flatMap((runner) => [`${runner} run`, `${runner} run-script`, `${runner} task`]),
  ...['go mod', 'go work', 'go tool', 'uv pip', 'uv tool', 'uv python', 'kubectl config', 'kubectl rollout'],
])

/** Flags that take a value and say which project or package a command is for. Only a task runner reads them anywhere. */
export const SELECTORS = wordSet('-C --prefix --cwd --dir --filter -F --workspace --manifest-path --directory --file')

/** More such flags, by the words before them. They may choose a cluster or a repository too. */
export const OWN_SELECTORS: Commands = {
  npm: /^ (?:.* )?-w$/,
  'make, rake, just': /^ (?:.* )?(?:-f|--(?:make|rake|just)file)$/,
  task: /^ (?:.* )?(?:-[dt]|--taskfile)$/,
  'gradle, gradlew': /^ (?:.* )?(?:-p|--project-dir)$/,
  deno: /^ task (?:-[cf]|--config)$/,
  yarn: /^ --(?:from|include|exclude)$/,
  cargo: /^ (?:.* )?(?:-p|--package|--manifest-path)$/,
  uv: /^ (?:.* )?--(?:package|project|directory)$/,
  'kubectl, helm': /^ (?:.* )?(?:-n|--namespace|--(?:kube-)?context|--kubeconfig)$/,
  'docker, podman': /^ (?:--context|-H|--host|compose (?:-[fp]|--project-name))$/,
  gh: /^ (?:.* )?(?:-R|--repo)$/,
}

/** Flags without a value that make a package manager run the tasks of other packages, with a name for those. */
export const PACKAGE_CHOICES: [flag: RegExp, packages: string][] = [
  [/^(?:-r|--recursive|-ws|--workspaces)$/, 'each package'],
  [/^(?:-w|--workspace-root|--include-workspace-root|-T|--top-level)$/, 'the root package'],
]

/** What each of their operands means depends on where it stands, as with a remote and a branch. */
export const ORDERED_OPERANDS: Commands = {
  git: /^ (?:push|pull|fetch|branch|tag|checkout|switch|rebase|worktree|remote|clone|mv)\b/,
  'docker, podman, kubectl, helm': /^ (?:\w+ )?(?:rename|tag|cp|install|upgrade|template)\b/,
}

/** What follows their target runs somewhere else. */
export const REMOTE_COMMANDS: Commands = { ssh: /^(?!\w)/, 'docker, podman, kubectl': /^(?: compose)? (?:exec|run)\b/ }

/** Programs that do one job, so one can stand in for another. */
export const ALTERNATIVES: readonly ReadonlySet<string>[] = [
  wordSet('npm pnpm yarn bun'),
  wordSet('npx bunx pnpx'),
  wordSet('python python2 python3 py uv'),
  wordSet('pip pip3 uv pipx poetry'),
  wordSet('node bun deno tsx ts-node'),
  wordSet('rg grep ag ack'),
  wordSet('fd find tree'),
  wordSet('docker podman'),
  wordSet('curl wget'),
]

export const SQL_CLIENTS = wordSet('psql mysql mariadb sqlite3 duckdb')

/** Their errors can quote rows. */
export const DATABASE_CLIENTS = new Set([
  ...SQL_CLIENTS,
  ...wordSet('sqlcmd mongo mongosh redis-cli clickhouse-client bq'),
])

/** Their errors can quote what an application answered. */
export const HTTP_CLIENTS = wordSet('curl wget xh grpcurl Invoke-RestMethod Invoke-WebRequest')
