// Other spellings of the same request. A gap here costs a hold; a wrong entry would cause a false one.

const PACKAGE_MANAGERS = /^(?:npm|pnpm|bun|yarn)$/
const SUBCOMMANDS = new Map([
  ['i', 'install'],
  ['t', 'test'],
])

const LONG_FLAGS: [command: RegExp, short: string, long: string][] = [
  [/^(?:git (?:push|clean|checkout|add|tag|branch|rm)$|(?:rm|npm|docker) )/, '-f', '--force'],
  [/^git commit$/, '-n', '--no-verify'],
  [/^git commit$/, '-a', '--all'],
  [/^git commit$/, '-s', '--signoff'],
  [/^git add$/, '-A', '--all'],
  [/^rm /, '-r', '--recursive'],
  [/^rm /, '-R', '--recursive'],
  [/^(?:npm|pnpm|bun) /, '-g', '--global'],
  [/^(?:npm|pnpm) /, '-D', '--save-dev'],
  [/^jest /, '-i', '--runInBand'],
  [/^pytest /, '-x', '--exitfirst'],
  [/^(?:kubectl|helm) /, '-n', '--namespace'],
  [/^(?:docker compose|docker-compose down)$/, '-v', '--volumes'],
]

/** Their long flags have one dash, so `-race` is not four short ones. */
const ONE_DASH = /^(?:find|go|java|javac|terraform|tofu|xcodebuild|gcc|g\+\+|clang|ffmpeg|openssl|mvn) /

/** Commands of a package manager itself, which a script of the same name does not replace. */
const BUILT_IN =
  /^(?:(?:npm|pnpm|bun|yarn) (?:install|ci|add|remove|update|publish|pack|version|audit|link)|bun (?:test|build)|pnpm deploy)$/

/** Whether `bun run test` and `bun test` are different things. */
export function isBuiltIn(program: string, word: string): boolean {
  return BUILT_IN.test(`${program} ${word}`)
}

/** Whether a short flag asks for help or the version. To most programs `-v` means verbose, and `-h` may be a host. */
export function canonicalQuery(program: string, flag: string): string {
  if (!PACKAGE_MANAGERS.test(program) && program !== 'git') return flag
  return flag === '-h' ? '--help' : flag === '-v' ? '--version' : flag
}

export function canonicalSubcommand(program: string, word: string): string {
  return (PACKAGE_MANAGERS.test(program) && SUBCOMMANDS.get(word)) || word
}

/** The flags that one word stands for: `-rf` of `rm` is `--recursive` and `--force`. */
export function canonicalFlags(command: string, flag: string): string[] {
  const isJoined = /^-[a-zA-Z]{2,5}$/.test(flag) && !ONE_DASH.test(command)
  return (isJoined ? [...flag.slice(1)].map((letter) => `-${letter}`) : [flag]).map(
    (each) => LONG_FLAGS.find(([owner, short]) => short === each && owner.test(command))?.[2] ?? each,
  )
}
