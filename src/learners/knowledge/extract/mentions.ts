// Finds the commands and flags that a sentence names.

import { wordSet } from '../../../events/text/word-set.js'
import { isFunctionWord } from '../language/lexicon.js'

/** A command or a flag that a sentence names. */
export interface Mention {
  words: string
  /** False for `any` or `make`, which are commands only if the sentence says to run them. */
  sure: boolean
}

/** A clause in lower case, in which `C0` stands for the command `mentions[0]` and `F1` for the flag `mentions[1]`. */
export interface ClauseTemplate {
  text: string
  mentions: Mention[]
}

/** Enough for `docker compose down` and `git push origin main`. */
const MAX_PLAIN_ARGUMENTS = 3

/** The longest command that is recognised without backticks. */
const MAX_COMMAND_WORDS = 20

const TOKEN = /`[^`]{1,400}`|["“][^"“”]{1,200}["”]|(?<!\w)'[^']{1,200}'(?!\w)|[,()]|[^\s,()]+/g
const FLAG = /^--?[a-zA-Z][\w-]*(?:=\S+)?$/
const PLACEHOLDER = /^(?:<.*>|\[.*\]|\{.*\}|\.\.\.|…)$/
const ENDS_COMMAND =
  /^(?:(?!(?:re)?apply$|assembly$)\w+ly|needs?|requires?|commands?|flags?|options?|ever|anymore|anywhere|yourself|rather|except|yet|today|passe[sd]|succeeds|exclusively|everywhere|comes|goes|runs|beforehand)$/

/** Git operations as people name them in plain English. Longer patterns come first. */
const IDIOMS: [RegExp, string][] = [
  [/\bforce[- ]push(?:ing)? (?:directly |straight )?to main\b(?! (?:or|and)\b)/gi, 'git push --force origin main'],
  [/\bforce[- ]push(?:ing)? (?:directly |straight )?to master\b(?! (?:or|and)\b)/gi, 'git push --force origin master'],
  [/(?<=\b(?:never|don't|do not) )push (?:directly |straight )?to main\b/gi, 'git push origin main'],
  [/(?<=\b(?:never|don't|do not) )push (?:directly |straight )?to master\b/gi, 'git push origin master'],
  [
    /(?<=\b(?:before|prior to|never|don't|do not) (?:you |we )?)(?:creat|open|rais|submit|mak)(?:e|t?ing)? (?:an?|the|any|your) (?:pr|pull request)\b/gi,
    'gh pr create',
  ],
  [/\bforce[- ]push(?:ing|es)?\b(?! -)/gi, 'git push --force'],
  [
    /(?<=\b(?:before|prior to) (?:you |we |any |every |each |a )?)commit(?:ting|s)?(?: (?:code|changes|anything|your (?:changes|work)))?\b(?! -)/gi,
    'git commit',
  ],
  [
    /(?<=\b(?:before|prior to) (?:you |we |any |every |each |a )?)push(?:ing|es)?(?: (?:code|changes|anything|your (?:changes|work)))?\b(?! -)/gi,
    'git push',
  ],
  [/(?<=\b(?:never|don't|do not) )commit(?= (?:without|until|unless|before))/gi, 'git commit'],
  [/(?<=\b(?:never|don't|do not) )push(?= (?:without|until|unless|before))/gi, 'git push'],
]

const IDIOM_HINT = /push|commit|\bpr\b|pull request/i
const RUNS = /^(?:run|running|execute)$/i

/** Programs whose next word or two pick what they do. */
const WITH_SUBCOMMANDS =
  wordSet(`git gh glab hg jj svn npm pnpm yarn bun deno npx pnpx bunx pip pip3 pipx uv uvx poetry pdm
  conda mamba hatch pipenv cargo rustup docker docker-compose podman kubectl helm terraform tofu pulumi aws gcloud az
  gradle gradlew mvn sbt dotnet composer brew apt apt-get dnf yum pacman apk systemctl prisma alembic rails rake flutter
  bazel nix turbo nx wrangler vercel heroku flyctl supabase firebase dbt ruff biome playwright pre-commit mise twine
  drizzle-kit django-admin`)

const WITHOUT_SUBCOMMANDS =
  wordSet(`python3 pytest tox nox mypy pyright flake8 pylint isort eslint prettier tsc tsx ts-node
  jest vitest mocha webpack vite esbuild rm mv cp ls cd chmod chown sudo su dd mkfs pkill killall grep egrep rg ag ripgrep
  fd sed awk jq curl wget ssh scp rsync psql mysql sqlite3 redis-cli mongosh gofmt goimports golangci-lint rustfmt cmake
  gcc clang xcodebuild rspec rubocop phpunit shellcheck ansible-playbook nvm virtualenv`)

/** Programs that are also English words or languages, each with the subcommands that show it to be a program. */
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

const SCRIPT = /^\.\/\S|^[\w./-]{1,80}\.sh$/

/** The commands that a text certainly names. */
export function commandsIn(text: string): string[] {
  const { mentions } = toTemplate(text)
  return mentions.filter(({ sure, words }) => sure && !words.startsWith('-')).map(({ words }) => words)
}

/** Finds the commands and flags in a clause, in backticks, in quotes or bare. */
export function toTemplate(text: string): ClauseTemplate {
  const tokens = tokenise(text)
  const mentions: Mention[] = []
  const parts: string[] = []
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] ?? ''
    const length = bareLength(tokens, at)
    let mention: Mention | undefined
    if (/^[`"“'].+[`"”']$/.test(token)) mention = markedMention(token.slice(1, -1))
    else if (FLAG.test(token)) mention = { words: token, sure: true }
    else if (length > 0) {
      const program = token.includes('.') ? token : token.toLowerCase()
      mention = {
        words: [program, ...tokens.slice(at + 1, at + length)].join(' '),
        sure: isProgram(program) || length > 1,
      }
      at += length - 1
    }
    parts.push(
      mention ? `${mention.words.startsWith('-') ? 'F' : 'C'}${mentions.push(mention) - 1}` : token.toLowerCase(),
    )
  }
  return { text: parts.join(' ').replaceAll(' ,', ','), mentions }
}

function tokenise(text: string): string[] {
  const tokens = expandIdioms(text.replace(/[’‘]/g, "'")).match(TOKEN) ?? []
  return tokens.flatMap((token) => {
    const names = token.split('/')
    return names.length > 1 && names.every(isProgram) ? names.flatMap((name) => ['or', name]).slice(1) : token
  })
}

function expandIdioms(text: string): string {
  if (!IDIOM_HINT.test(text)) return text
  const spell = (said: string, [idiom, command]: [RegExp, string]): string =>
    said.replace(idiom, (found, at: number) => (said.endsWith('git ', at) ? found : `\`${command}\``))
  const parts = text.split(/(`[^`]{1,400}`)/)
  return parts.map((part, index) => (index % 2 ? part : IDIOMS.reduce(spell, part))).join('')
}

/** Whether a word names a program and hardly anything else. */
function isProgram(word: string): boolean {
  return WITH_SUBCOMMANDS.has(word) || WITHOUT_SUBCOMMANDS.has(word) || SCRIPT.test(word)
}

/** How many tokens make up the unmarked command that starts at `at`; 0 if none does. */
function bareLength(tokens: readonly string[], at: number): number {
  const program = tokens[at]?.toLowerCase() ?? ''
  const next = tokens[at + 1] ?? ''
  const afterRun = RUNS.test(tokens[at - 1] ?? '')
  const doubtful =
    AMBIGUOUS.has(program) &&
    (afterRun ||
      FLAG.test(next) ||
      takesSubcommand(program, next) ||
      !/^(?:make|just|go|find|kill|mix|bundle)$/.test(program))
  const unknown =
    afterRun &&
    !isFunctionWord(program) &&
    /^[a-z][\w./-]*$/.test(program) &&
    (FLAG.test(next) || /[._/]/.test(program))
  if (!isProgram(program) && !doubtful && !unknown) return 0
  let length = 1
  let plain = 0
  for (const token of tokens.slice(at + 1, at + MAX_COMMAND_WORDS)) {
    const argument = FLAG.test(token) || token === '--' || (/^[\w./:=~*@^-]+$/.test(token) && /[./:=~*@]/.test(token))
    const word =
      /^[a-z][a-z0-9-]*$/.test(token) &&
      (!isFunctionWord(token) || /^(?:up|down|all)$/.test(token)) &&
      !ENDS_COMMAND.test(token)
    const wanted =
      takesSubcommand(program, token) ||
      program === 'sudo' ||
      tokens[at + length - 1] === '-m' ||
      (afterRun && doubtful)
    if (!argument && !(word && wanted && ++plain <= MAX_PLAIN_ARGUMENTS)) break
    length++
  }
  return length
}

/** Whether a plain word after a program is its subcommand rather than the sentence going on. */
function takesSubcommand(program: string, word: string): boolean {
  return WITH_SUBCOMMANDS.has(program) || (AMBIGUOUS.get(program)?.has(word) ?? false)
}

/** The mention in backticks or quotes, if it is one simple command or a flag. */
function markedMention(inner: string): Mention | undefined {
  const all = inner.replace(/^\$ /, '').trim().split(/\s+/)
  const words = all.filter((word) => !PLACEHOLDER.test(word))
  const [program = '', second = ''] = words
  if (FLAG.test(program)) return words.length <= 2 ? { words: words.join(' '), sure: true } : undefined
  if (!/^(?:[a-z]|\.{0,2}\/)[\w./+-]*$/.test(program) || /[|;&<>(){}]/.test(words.join(' '))) return undefined
  const flagged = words.some((word) => FLAG.test(word))
  // Without its placeholder, `git checkout <file>` would cover every checkout.
  if (words.length < all.length && words.length > 1 && !flagged) return undefined
  return { words: words.join(' '), sure: isProgram(program) || flagged || (AMBIGUOUS.has(program) && second !== '') }
}

/** Whether two commands run different programs for the same job. */
export function areAlternatives(a: string, b: string): boolean {
  const [one, other] = [firstWord(a), firstWord(b)]
  return one !== other && ALTERNATIVES.some((family) => family.has(one) && family.has(other))
}

export function firstWord(command: string): string {
  return command.split(' ', 1)[0] ?? ''
}
