import { isFunctionWord } from '../grammar/words.js'
import { isProgram, mayBeProgram, takesSubcommand } from './programs.js'

/** A command or a flag that a sentence names. */
export interface Mention {
  words: string
  /** False for `any` or `make`, which are commands only if the sentence says to run them. */
  sure: boolean
}

/** A clause in lower case, in which `C0` stands for the command `mentions[0]` and `F1` for the flag `mentions[1]`. */
export interface Template {
  text: string
  mentions: Mention[]
}

/** `docker compose down` and `git push origin main` are as deep as plain words go. */
const MAX_PLAIN_ARGUMENTS = 3

/** Nobody types a longer command into a sentence without backticks. */
const MAX_COMMAND_WORDS = 20

const TOKEN = /`[^`]{1,400}`|["“][^"“”]{1,200}["”]|(?<!\w)'[^']{1,200}'(?!\w)|[,()]|[^\s,()]+/g
const FLAG = /^--?[a-zA-Z][\w-]*(?:=\S+)?$/
const PLACEHOLDER = /^(?:<.*>|\[.*\]|\{.*\}|\.\.\.|…)$/
const ENDS_COMMAND =
  /^(?:(?!(?:re)?apply$|assembly$)\w+ly|needs?|requires?|commands?|flags?|options?|ever|anymore|anywhere|yourself|rather|except|yet|today|passe[sd]|succeeds|exclusively|everywhere|comes|goes|runs|beforehand)$/

/** Things that people do with git and name in plain English. Longer ones come first. */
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
/** A mark that may open a command, a flag or emphasis; a script's name; a word that makes a command of the next. */
const MENTION_HINT = /[`"“*_[]|(?<!\w)(?:['‘’]|--?[a-z])|\.\/|\.sh\b|\b(?:run|running|execute)\b/i
const RUNS = /^(?:run|running|execute)$/i

/** False for most prose, and never for a text in which `templateOf` would find something. Far quicker than that. */
export function mayMention(text: string): boolean {
  if (MENTION_HINT.test(text) || IDIOM_HINT.test(text)) return true
  const words = text.toLowerCase().match(/\w(?:[\w.+-]{0,40}[\w+])?/g) ?? []
  return words.some((word) => isProgram(word) || mayBeProgram(word))
}

/** A marked span, if it is one simple command or a flag. */
function marked(inner: string): Mention | undefined {
  const all = inner.replace(/^\$ /, '').trim().split(/\s+/)
  const words = all.filter((word) => !PLACEHOLDER.test(word))
  const [program = '', second = ''] = words
  if (FLAG.test(program)) return words.length <= 2 ? { words: words.join(' '), sure: true } : undefined
  if (!/^(?:[a-z]|\.{0,2}\/)[\w./+-]*$/.test(program) || /[|;&<>(){}]/.test(words.join(' '))) return undefined
  const flagged = words.some((word) => FLAG.test(word))
  // Without its placeholder, `git checkout <file>` would cover every checkout.
  if (words.length < all.length && words.length > 1 && !flagged) return undefined
  return { words: words.join(' '), sure: isProgram(program) || flagged || (mayBeProgram(program) && second !== '') }
}

/** How many tokens make up the unmarked command that starts at `at`; 0 if none does. */
function bareLength(tokens: readonly string[], at: number): number {
  const program = tokens[at]?.toLowerCase() ?? ''
  const next = tokens[at + 1] ?? ''
  const afterRun = RUNS.test(tokens[at - 1] ?? '')
  const doubtful =
    mayBeProgram(program) &&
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

function withIdiomsSpelled(text: string): string {
  if (!IDIOM_HINT.test(text)) return text
  const spell = (said: string, [idiom, command]: [RegExp, string]): string =>
    said.replace(idiom, (found, at: number) => (said.endsWith('git ', at) ? found : `\`${command}\``))
  const parts = text.split(/(`[^`]{1,400}`)/)
  return parts.map((part, index) => (index % 2 ? part : IDIOMS.reduce(spell, part))).join('')
}

function tokensOf(text: string): string[] {
  const tokens = withIdiomsSpelled(text.replace(/[’‘]/g, "'")).match(TOKEN) ?? []
  if (!text.includes('/')) return tokens
  return tokens.flatMap((token) => {
    const names = token.split('/')
    return names.length > 1 && names.every(isProgram) ? names.flatMap((name) => ['or', name]).slice(1) : token
  })
}

/** Finds the commands and flags in a clause, in backticks, in quotes or bare. */
export function templateOf(text: string): Template {
  const tokens = tokensOf(text)
  const mentions: Mention[] = []
  const parts: string[] = []
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] ?? ''
    const length = bareLength(tokens, at)
    let mention: Mention | undefined
    if (/^[`"“'].+[`"”']$/.test(token)) mention = marked(token.slice(1, -1))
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

/** The commands that a text certainly names. */
export function commandsIn(text: string): string[] {
  const mentions = mayMention(text) ? templateOf(text).mentions : []
  return mentions.filter(({ sure, words }) => sure && !words.startsWith('-')).map(({ words }) => words)
}
