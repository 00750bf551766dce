import { setOf } from '../grammar/words.js'

/** Programs whose next word or two pick what they do. */
const WITH_SUBCOMMANDS =
  setOf(`git gh glab hg jj svn npm pnpm yarn bun deno npx pnpx bunx pip pip3 pipx uv uvx poetry pdm
  conda mamba hatch pipenv cargo rustup docker docker-compose podman kubectl helm terraform tofu pulumi aws gcloud az
  gradle gradlew mvn sbt dotnet composer brew apt apt-get dnf yum pacman apk systemctl prisma alembic rails rake flutter
  bazel nix turbo nx wrangler vercel heroku flyctl supabase firebase dbt ruff biome playwright pre-commit mise twine
  drizzle-kit django-admin`)

const WITHOUT_SUBCOMMANDS =
  setOf(`python3 pytest tox nox mypy pyright flake8 pylint isort eslint prettier tsc tsx ts-node
  jest vitest mocha webpack vite esbuild rm mv cp ls cd chmod chown sudo su dd mkfs pkill killall grep egrep rg ag ripgrep
  fd sed awk jq curl wget ssh scp rsync psql mysql sqlite3 redis-cli mongosh gofmt goimports golangci-lint rustfmt cmake
  gcc clang xcodebuild rspec rubocop phpunit shellcheck ansible-playbook nvm virtualenv`)

/** Programs that are also English words or languages. Each maps to the subcommands that settle the doubt. */
const AMBIGUOUS = new Map(
  Object.entries({
    go: 'build test run get mod vet fmt generate install',
    make: 'build test tests lint install clean check fmt format all dev deploy release docs generate migrate',
    just: '',
    bundle: 'install exec update',
    gem: 'install push',
    mix: 'test compile format',
    swift: 'build test',
    ...Object.fromEntries(
      [...setOf('python node ruby perl java php bash sh zsh find cat kill black')].map((name) => [name, '']),
    ),
  }).map(([program, subcommands]) => [program, setOf(subcommands)]),
)

/** Programs that do the same job, so that naming one while refusing another means "instead". */
const RIVALS = [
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
].map(setOf)

const SCRIPT = /^\.\/\S|^[\w./-]{1,80}\.sh$/

/** Whether a word names a program and hardly anything else. */
export function isProgram(word: string): boolean {
  return WITH_SUBCOMMANDS.has(word) || WITHOUT_SUBCOMMANDS.has(word) || (word.includes('.') && SCRIPT.test(word))
}

/** Whether a word is a program only in some sentences, such as `make`. */
export function mayBeProgram(word: string): boolean {
  return AMBIGUOUS.has(word)
}

/** Whether a plain word after a program is its subcommand rather than the sentence going on. */
export function takesSubcommand(program: string, word: string): boolean {
  return WITH_SUBCOMMANDS.has(program) || (AMBIGUOUS.get(program)?.has(word) ?? false)
}

/** A command's first word. */
export function programOf(command: string): string {
  return command.split(' ', 1)[0] ?? ''
}

/** Whether two commands run different programs for the same job. */
export function areRivals(a: string, b: string): boolean {
  const [one, other] = [programOf(a), programOf(b)]
  return one !== other && RIVALS.some((family) => family.has(one) && family.has(other))
}
