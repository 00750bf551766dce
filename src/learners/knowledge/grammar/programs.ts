// What the grammar knows about programs: their names, which of them are rivals, and which commands are checks.

import { wordSet } from '../../../events/text/word-set.js'

/** Programs whose next word or two pick what they do. */
const WITH_SUBCOMMANDS =
  wordSet(`git gh glab hg jj svn npm pnpm yarn bun deno npx pnpx bunx pip pip3 pipx uv uvx poetry pdm
  conda mamba hatch pipenv cargo rustup docker docker-compose podman kubectl helm terraform tofu pulumi aws gcloud az
  gradle gradlew mvn sbt dotnet composer brew apt apt-get dnf yum pacman apk systemctl prisma alembic rails rake flutter
  bazel nix turbo nx wrangler vercel heroku flyctl supabase firebase dbt ruff biome playwright pre-commit mise twine
  drizzle-kit django-admin pixi zig`)

const WITHOUT_SUBCOMMANDS =
  wordSet(`python3 pytest tox nox mypy pyright flake8 pylint isort eslint prettier tsc tsx ts-node
  jest vitest mocha webpack vite esbuild rm mv cp ls cd chmod chown sudo su dd mkfs pkill killall grep egrep rg ag ripgrep
  fd sed awk jq curl wget ssh scp rsync psql mysql sqlite3 redis-cli mongosh gofmt gofumpt goimports golangci-lint rustfmt cmake
  gcc clang xcodebuild rspec rubocop phpunit shellcheck ansible-playbook nvm virtualenv taskkill ctest swiftlint`)

/** Programs that are also English words or languages, each with the subcommands that show it to be a program. */
const AMBIGUOUS = new Map(
  Object.entries({
    go: 'build test run get mod vet fmt generate install',
    make: 'build test tests lint install clean check fmt format all dev deploy release docs generate migrate',
    just: '',
    task: '',
    bundle: 'install exec update',
    gem: 'install push',
    mix: 'test compile format',
    swift: 'build test',
    ...Object.fromEntries(
      [...wordSet('python node ruby perl java php bash sh zsh find cat kill black')].map((name) => [name, '']),
    ),
  }).map(([program, subcommands]) => [program, wordSet(subcommands)]),
)

/** Programs that do the same job, so that naming one while refusing another means "instead". */
const ALTERNATIVES = [
  'npm pnpm yarn bun',
  'npx pnpx bunx',
  'pip pip3 uv poetry pdm conda pipenv',
  'python python3 uv',
  'node bun deno tsx ts-node',
  'grep egrep rg ag',
  'find fd',
  'docker podman docker-compose',
  'terraform tofu',
  'jest vitest mocha',
  'eslint prettier biome',
  'black ruff flake8 isort pylint',
  'make just',
  'curl wget',
].map(wordSet)

export const GIT_SUBCOMMANDS = wordSet(`add am apply branch checkout cherry-pick clean commit config merge mv pull push
  rebase reset restore revert rm stash switch tag worktree`)

const SCRIPT = /^\.\/\S|^[\w./-]{1,80}\.sh$/

/** Runs another program in the project's environment. */
export const RUNNER = /^(?:(?:uv|poetry|pdm|pipenv|hatch|pixi) run|bundle exec)(?= |$)/

/** The checks that people name in plain words, each with the ending of the commands that run it. */
const CHECKS = {
  test: 'tests?|pytest|jest|vitest|rspec|phpunit',
  lint: 'lint|clippy|eslint|ruff check|golangci-lint run|rubocop|flake8',
  format: 'fmt|format|prettier|black|gofmt',
  typecheck: 'type-?check|check[-:]types|tsc|mypy|pyright',
  build: 'build',
}

export type Check = keyof typeof CHECKS

const LAUNCHER = String.raw`(?:\S+ (?:run |exec |-m )?){0,2}?`
const CHECK_COMMANDS = Object.entries(CHECKS).map(
  ([check, ending]) => [check as Check, new RegExp(`^${LAUNCHER}(?:${ending})(?= |$)`)] as const,
)

/** Whether a word names a program and hardly anything else. */
export function isProgram(word: string): boolean {
  return WITH_SUBCOMMANDS.has(word) || WITHOUT_SUBCOMMANDS.has(word) || SCRIPT.test(word)
}

/** Whether a word names a program and something else too, as `make` and `python` do. */
export function mayBeProgram(word: string): boolean {
  return AMBIGUOUS.has(word)
}

/** Whether a plain word after a program is its subcommand rather than the sentence going on. */
export function takesSubcommand(program: string, word: string): boolean {
  // `make test-fast` is a kind of `make test`.
  const [kind = ''] = word.split('-', 1)
  return WITH_SUBCOMMANDS.has(program) || (AMBIGUOUS.get(program)?.has(kind) ?? false)
}

/** Whether two commands run different programs for the same job. */
export function areAlternatives(a: string, b: string): boolean {
  const [one, other] = [firstWord(a), firstWord(b)]
  return one !== other && ALTERNATIVES.some((family) => family.has(one) && family.has(other))
}

/** The check that a command runs, and the command without its arguments: `uv run pytest`. */
export function checkRunBy(command: string): { check: Check; base: string } | undefined {
  if (/^(?:cd|ls|cat|rm|mkdir|git|gh|docker)\b|\b(?:install|add)\b/.test(command)) return undefined
  for (const [check, opening] of CHECK_COMMANDS) {
    const base = opening.exec(command)?.[0]
    if (base) return { check, base }
  }
  return undefined
}

export function firstWord(command: string): string {
  return command.split(' ', 1)[0] ?? ''
}
