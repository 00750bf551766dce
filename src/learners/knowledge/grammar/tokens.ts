// Turns a sentence into a template: its words in lower case, with `N0`, `N1` and so on for the things that it names.

import { isFunctionWord } from '../language/lexicon.js'
import { classify, commandsOf, FLAG, isPath, isRunnable, type Name } from './names.js'
import { areAlternatives, isProgram, mayBeProgram, takesSubcommand } from './programs.js'

/** Enough for `docker compose down` and `git push origin main`. */
const MAX_PLAIN_ARGUMENTS = 3

/** The longest command that is recognised without backticks. */
const MAX_COMMAND_WORDS = 20

const TOKEN =
  /`[^`]{1,400}`|["“][^"“”]{1,200}["”]|(?<!\w)'[^']{1,200}'(?!\w)|[\w.!]{1,80}\(\)|[,;()|—→❌✅]|:(?= |$)|(?:[^\s,;:()|—→`❌✅]|:(?=\S))+/g
const ENCLOSING_TAGS = /^<[\w-]{1,40}> ?| ?<\/[\w-]{1,40}>$/g
const DASH = /^(?:--?|–|→|->|=>|\|)$/
const UNMARKED_CODE = /\(\)$|^console\.\w+$|^@ts-|^\w+!$(?<=panic!|println!|dbg!)/
const IDENTIFIER = /^(?:[a-z]{3,}(?:[A-Z][a-z]+)+|[A-Z][a-z]+\.(?!js$|md$)[a-z]{4,}|TodoWrite|WebFetch|WebSearch)$/
const ENDS_COMMAND =
  /^(?:(?!(?:re)?apply$|assembly$)\w+ly|needs?|requires?|commands?|flags?|options?|ever|anymore|anywhere|yourself|rather|except|yet|today|twice|pls|plz|thanks|passe[sd]|succeeds|exclusively|everywhere|comes|goes|runs|beforehand|hooks?|checks|checklist|gate|packages?|workspaces?|cli|history|operations|dependencies|commits|pushes)$/
/** In `npm/yarn install`, the subcommand is for each program. */
const SHARED_SUBCOMMAND = /(?<![\w/`])([a-z]{2,10}(?:\/[a-z]{2,10}){1,4}) (install|add|run|test|build)\b/g
/** People leave out the comma of `don't use npm, use pnpm`. In `nvm use node`, the word is a subcommand. */
const RUN_ON_ADVICE = /(?<=\b([a-z\d]{2,10})(?: install| add)?)(?= use ([a-z\d]{2,10})\b)/g
const RUNS = /^(?:run|running|execute)$/i
const FOLDERS = /^(?:src|lib|libs|docs?|apps?|packages|crates|pkg|cmd|internal|scripts?|bin|dist|public|vendor)\//

/** The template of a text. What it names is added to `names`, which several sentences may share. */
export function toTemplate(text: string, names: Name[]): string {
  const tokens = tokenise(text)
  const parts: string[] = []
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] ?? ''
    const length = commandLength(tokens, at)
    const name =
      length > 0
        ? unmarkedCommand(tokens.slice(at, at + length))
        : (nameOf(token) ?? documentNamed(token, tokens[at + 1]))
    at += Math.max(0, length - 1)
    parts.push(name ? `N${names.push(name) - 1}` : DASH.test(token) ? '—' : token.toLowerCase())
  }
  return parts.join(' ').replaceAll(' ,', ',')
}

/** The commands that a text certainly names. */
export function commandsIn(text: string): string[] {
  const names: Name[] = []
  toTemplate(text, names)
  return names.filter(isRunnable).flatMap((name) => commandsOf(name.text).map((command) => command.text))
}

function tokenise(text: string): string[] {
  const sentence = text
    .replace(ENCLOSING_TAGS, '')
    .replace(/[’‘]/g, "'")
    .replace(/[\u2010\u2011]/g, '-')
    .replace(SHARED_SUBCOMMAND, (all, programs: string, subcommand: string) =>
      programs.split('/').every(isProgram) ? `${programs.replaceAll('/', ` ${subcommand} or `)} ${subcommand}` : all,
    )
    .replace(RUN_ON_ADVICE, (_, one: string, other: string) => (areAlternatives(one, other) ? ',' : ''))
    .replace(/(?<=\S)[.!]{1,3}$|(?<=[a-z`])[.!](?=\))/g, '')
  return (sentence.match(TOKEN) ?? []).flatMap((token) => {
    if (/^(?:\/|and\/or)$/.test(token)) return 'or'
    if (/^(?:[+&]|&&)$/.test(token)) return 'and'
    // `npm/yarn` and `commit/push` are alternatives, but `src/gen` is a path.
    const isChoice = /^[a-z]+(?:\/[a-z]+){1,4}$/i.test(token) && !FOLDERS.test(token)
    return isChoice ? token.replaceAll('/', ' or ').split(' ') : token
  })
}

function nameOf(token: string): Name | undefined {
  if (/^`.+`$/.test(token)) return classify(token.slice(1, -1))
  if (/^["“'].+["”']$/.test(token)) {
    const quoted = classify(token.slice(1, -1).replaceAll('`', ''))
    const isSpeech = quoted.kind === 'command' && commandLength(['run', ...quoted.text.split(' ')], 1) === 0
    return isSpeech || (quoted.kind === 'code' && quoted.text.includes(' ')) ? { ...quoted, kind: 'word' } : quoted
  }
  if (FLAG.test(token)) return { kind: 'flag', text: token }
  if (IDENTIFIER.test(token)) return { kind: token.includes('.') ? 'code' : 'word', text: token }
  if (UNMARKED_CODE.test(token)) return { kind: 'code', text: token }
  return isPath(token) && !/^[A-Z][a-z]+\.js$/.test(token) ? { kind: 'path', text: token } : undefined
}

/** `the NOTES file` is `NOTES.md` or the like, but `the JSON file` names a kind. */
function documentNamed(token: string, next: string | undefined): Name | undefined {
  const isDocument = next === 'file' && /^[A-Z][A-Z_]{3,}$/.test(token) && !isPath(`a.${token.toLowerCase()}`)
  return isDocument ? { kind: 'path', text: `${token}.*` } : undefined
}

function unmarkedCommand([first = '', ...rest]: readonly string[]): Name {
  const program = first.includes('.') ? first : first.toLowerCase()
  if (rest.length === 0 && isPath(program)) return { kind: 'path', text: program }
  return { kind: isProgram(program) || rest.length > 0 ? 'command' : 'word', text: [program, ...rest].join(' ') }
}

/** How many tokens make up the unmarked command that starts at `at`; 0 if none does. */
function commandLength(tokens: readonly string[], at: number): number {
  const program = tokens[at]?.toLowerCase() ?? ''
  const next = tokens[at + 1] ?? ''
  const afterRun = RUNS.test(tokens[at - 1] ?? '')
  const doubtful =
    mayBeProgram(program) &&
    (afterRun ||
      FLAG.test(next) ||
      takesSubcommand(program, next) ||
      !/^(?:make|just|task|go|find|kill|mix|bundle)$/.test(program))
  const unknown =
    afterRun &&
    !isFunctionWord(program) &&
    /^[a-z][\w./-]*$/.test(program) &&
    (FLAG.test(next) || /[._/]/.test(program))
  if (!isProgram(program) && !doubtful && !unknown) return 0
  // With a capital, `Helm values` names a product and no command.
  if (/^[A-Z][a-z]/.test(tokens[at] ?? '') && !afterRun) {
    if (takesSubcommand(program, next) && /^[a-z]{3,}[^su]s$/.test(next)) return 0
    if (at > 0) return 1
  }
  // Unless it is run, `pre-commit` is an adjective.
  if (program === 'pre-commit' && !afterRun && next !== 'run') return 0
  let length = 1
  let plain = 0
  for (const token of tokens.slice(at + 1, at + MAX_COMMAND_WORDS)) {
    const argument =
      FLAG.test(token) || token === '--' || (/^(?!:$)[\w./:=~*@^-]+$/.test(token) && /[./:=~*@]/.test(token))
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
  // A last `--` is a dash, as in `never use npm -- use pnpm`.
  return tokens[at + length - 1] === '--' ? length - 1 : length
}
