import { escapeRegex } from '../text/escape-regex.js'
import { COMMANDS, findAfterShortOptions, findOptions, LEADS, SHORT_OPTION_HINTS } from './commands.js'
import { isSecret, looksRandom, NAME_STEMS, secrecyOf } from './names.js'
import { findInProse, PROSE_HINTS } from './prose.js'
import { findAtMatches, findSettings, matchAt, readSecret, type Span } from './settings.js'

/** One kind of secret. `find` runs only on text that contains one of the `hints` in any case, and takes linear time. */
interface Finder {
  /** Each has at least two characters. */
  hints: string[]
  find(text: string): Span[]
}

type HintIndex = ({ hint: string; finder: Finder }[] | undefined)[]

/** Vendors' tokens: the ways that they begin, and what follows. */
const TOKENS: [prefixes: string, rest: string][] = [
  ['ghp_ gho_ ghu_ ghs_ ghr_ npm_ hf_ gsk_ r8_ xai- pplx- sbp_ whsec_ nfp_', '[A-Za-z\\d]{20,}'], // GitHub, Hugging Face…
  ['hardwon_token_ github_pat_ lin_api_ dckr_pat_ dop_v1_ doo_v1_ shpat_ shpss_ sb_secret_ lsv2_ ntn_', '[\\w-]{20,}'],
  ['glpat- glptt- glrt- gldt- glcbt- gloas- glsa_ glc_', '[\\w-]{16,}(?:\\.\\w{2}\\.\\w{8,})?'], // GitLab, Grafana
  ['sk-', '(?:(?:ant|proj|svcacct|admin|or|lf|live|test)-[\\w-]{12,}|[A-Za-z\\d]{20}[\\w-]*)'], // OpenAI, Anthropic
  ['sk_live_ sk_test_ rk_live_ rk_test_', '[A-Za-z\\d]{10,}'], // Stripe
  ['AKIA ASIA', '[A-Z\\d]{16,}'], // AWS
  ['dapi', '[a-f\\d]{32}'], // Databricks
  ['AIza GOCSPX- 1//0', '[\\w-]{24,}'], // Google
  ['ya29. SG. hvs. hvb. dp.pt. dp.st.', '[\\w-]{20}[\\w.-]*'], // Google, SendGrid, Vault, Doppler
  ['xoxb- xoxp- xoxa- xoxc- xoxe- xoxr- xoxs- xapp-', '[A-Za-z\\d-]{10,}'], // Slack
  ['pypi-Ag ATATT PMAK- tskey- sq0atp- sq0csp- sntrys_ sntryu_ figd_ tvly- nvapi- AGE-SECRET-KEY-', '[\\w=+-]{20,}'],
  ['eyJ', '[\\w-]{8,}(?:\\.[\\w-]+){0,4}'], // JSON web tokens
]
/** A token begins a word, or follows an escape such as `\n`, `%3D` or a terminal's colour. */
const WORD_START = '(?:(?<![A-Za-z\\d])|(?<=\\\\[nrt])|(?<=%[\\dA-F]{2}|[[;]\\dm)|(?<=[[;]\\d\\dm)|(?<=[[;]\\d{3}m))'
export const TOKEN = new RegExp(
  `${WORD_START}(?:${TOKENS.map(([prefixes, rest]) => anyOf(prefixes.split(' ')) + rest).join('|')})`,
  'g',
)

export const KEY_EDGE = /-----(BEGIN|END) [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----/g
export const KEY_CHARACTER = /[\w+/=\s\\:,.…→[\]-]/

/** The words that a text must hold for each finder to run. */
export const HINTS = {
  tokens: TOKENS.flatMap(([prefixes]) => prefixes.split(' ')),
  privateKeys: ['PRIVATE KEY'],
  urls: ['://', ':\\/', '@tcp('],
  bareCredentials: ['bearer ', 'basic '],
  rows: ['insert ', 'replace into'],
  pairs: ['value:', 'value=', 'value =', 'value"', "value'", 'value\\', '-value ', ' /d '],
}

const FINDERS: Finder[] = [
  { hints: NAME_STEMS, find: findSettings },
  { hints: PROSE_HINTS, find: findInProse },
  { hints: SHORT_OPTION_HINTS, find: findAfterShortOptions },
  { hints: HINTS.tokens, find: findTokens },
  { hints: HINTS.privateKeys, find: findPrivateKeys },
  { hints: HINTS.urls, find: findInUrls },
  { hints: HINTS.bareCredentials, find: findBareCredentials },
  { hints: HINTS.rows, find: findInRows },
  { hints: HINTS.pairs, find: findPairs },
  ...LEADS.map(({ hints, lead }) => ({ hints, find: (text: string) => findAfterLead(text, lead) })),
  ...COMMANDS.map(({ hints, name, option }) => ({ hints, find: (text: string) => findOptions(text, name, option) })),
]

/** Every hint in lower case, by the `pairAt` of its start. A text is then read once, and no pattern need be compiled. */
const HINT_INDEX = indexHints(FINDERS)

/** Every secret in `text`. The spans come in no order and may overlap. */
export function findSecrets(text: string): Span[] {
  const lowerCase = text.toLowerCase()
  const hinted = new Set<Finder>()
  for (let at = 0; at < lowerCase.length - 1; at++) {
    const candidates = HINT_INDEX[pairAt(lowerCase, at)]
    if (candidates) for (const { hint, finder } of candidates) if (lowerCase.startsWith(hint, at)) hinted.add(finder)
  }
  return [...hinted].flatMap(({ find }) => find(text))
}

function indexHints(finders: Finder[]): HintIndex {
  const index: HintIndex = Array(1024).fill(undefined)
  for (const finder of finders) {
    for (const hint of finder.hints.map((each) => each.toLowerCase())) {
      const pair = pairAt(hint, 0)
      index[pair] = [...(index[pair] ?? []), { hint, finder }]
    }
  }
  return index
}

/** A hash of two characters, below 1,024. */
function pairAt(text: string, at: number): number {
  return ((text.charCodeAt(at) & 31) << 5) | (text.charCodeAt(at + 1) & 31)
}

function anyOf(literals: string[]): string {
  return `(?:${literals.map(escapeRegex).join('|')})`
}

function findTokens(text: string): Span[] {
  // A dotless `eyJ…` is more often a cursor or a digest than a credential.
  return spansOf(text, TOKEN, (token) => !token.startsWith('eyJ') || token.includes('.'))
}

/** A truncated key lacks its BEGIN or END line. Its base64 lines then show how far it reaches. */
function findPrivateKeys(text: string): Span[] {
  const edges = [...text.matchAll(KEY_EDGE)]
  return edges.flatMap((edge, index) => {
    const [start, end] = [edge.index, edge.index + edge[0].length]
    const [previous, next] = [edges[index - 1], edges[index + 1]]
    if (edge[1] === 'END') {
      const floor = previous ? previous.index + previous[0].length : 0
      let from = start
      while (from > floor && KEY_CHARACTER.test(text.charAt(from - 1))) from--
      if (previous?.[1] === 'BEGIN' && from === floor && /\w{4}/.test(text.slice(from, start)))
        return [{ start: previous.index, end }]
      const lines = keyLines(text, from, start)
      return lines[0] ? [{ start: lines[0].start, end }] : []
    }
    const ceiling = next?.index ?? text.length
    // Quotes within a key, as when source code joins its lines, have to stay.
    if (next?.[1] === 'END') return keyLines(text, end, ceiling)
    let to = end
    while (to < ceiling && KEY_CHARACTER.test(text.charAt(to))) to++
    const last = keyLines(text, end, to).at(-1)?.end ?? end
    const stub =
      /^(?:\r?\n|(?:\\{1,4}[rn]){1,2})[A-Za-z\d+/=]+(?=$|["'…]|\\+["']|\.\.\.|\n\[)/.exec(
        text.slice(last, last + 32),
      )?.[0] ?? ''
    return last + stub.length > end ? [{ start, end: last + stub.length }] : []
  })
}

function keyLines(text: string, from: number, to: number): Span[] {
  const lines = spansOf(text.slice(from, to), /(?<!\\)[A-Za-z\d+/=]{16,}/g, (line) => /[A-Z]/.test(line))
  return lines.map(({ start, end }) => ({ start: from + start, end: from + end }))
}

export const URL_AUTHORITY = /:\\?\/\\?\/((?:[^\s"'`<>\\:]|:(?!\\?\/\\?\/))+)/dg
export const WEBHOOK =
  /(?:hooks\.slack\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/webhooks\/|webhook\.office\.com\/webhook\w{0,2}\/|hooks\.zapier\.com\/hooks\/catch\/|api\.telegram\.org\/bot)([\w/@:-]{12,})/dg
export const SIGNED_PARAMETER =
  /[?&](?:(?:x-amz-|x-goog-)?signature=|sig=|jwt=|sessionid=|(?:code|key)=(?=[\w%.~+/-]{16}))([\w%.~+/=-]+)/dgi
export const GO_DSN = /\w:([^\s:"'`]{1,128})@tcp\(/dg

function findInUrls(text: string): Span[] {
  const passwords = spansOf(text, URL_AUTHORITY, () => true).flatMap(({ start, end }) => {
    const span = userSecret(text.slice(start, end), /https?:[\\/]+$/.test(text.slice(Math.max(0, start - 10), start)))
    return span ? [{ start: start + span.start, end: start + span.end }] : []
  })
  return passwords.concat(spansOf(text, WEBHOOK), spansOf(text, SIGNED_PARAMETER), spansOf(text, GO_DSN))
}

/** The password in what follows `://`, or a token in the user's place. A password may hold `@`, `/` and `#`. */
function userSecret(address: string, isWeb: boolean): Span | undefined {
  const firstAt = address.indexOf('@')
  if (firstAt < 0) return undefined
  const hostEnd = address.slice(firstAt).search(/[/?]|[,;|]/)
  const at = address.lastIndexOf('@', hostEnd < 0 ? address.length : firstAt + hostEnd)
  const colon = address.slice(0, at).indexOf(':')
  const user = address.slice(0, colon < 0 ? at : colon)
  if (/[/?#]|^\[(?!redacted)/.test(user)) return undefined
  if (/^[\w-]{20,}$/.test(user) && /\d/.test(user)) return { start: 0, end: at }
  const password = address.slice(colon + 1, at)
  // On the web, a user with no real password is most often a token. A short name is taken for a person's.
  const isAlone = isWeb && (colon < 0 || /^(?:x-oauth-basic|x|api_token)?$/i.test(password))
  const isName = user.length < 16 && !looksRandom(user) && !/\d.*[A-Za-z].*\d/.test(user)
  if (isAlone && !isName && isSecret(user, 'sure')) return { start: 0, end: user.length }
  const isPort = /^(?:\d{1,5}|\$\{?\w+\}?)[/?]/.test(password)
  return colon >= 0 && !isPort && isSecret(password, 'sure') ? { start: colon + 1, end: at } : undefined
}

function findBareCredentials(text: string): Span[] {
  const isToken = (word: string): boolean => word.length >= (/\d/.test(word) ? 6 : 20)
  const isLogin = (word: string): boolean => /^[ -9;-~]+:[ -~]*$/.test(Buffer.from(word, 'base64').toString('latin1'))
  const tokens = spansOf(text, /\b[Bb]earer ([\w.~+/=-]*[\w=])/dg, isToken)
  return tokens.concat(spansOf(text, /\bBasic ([A-Za-z\d+/]{8,}={0,2})/dg, isLogin))
}

export const INSERT = /\binto [\w."`[\]]{1,128} ?\(([^()]{1,1024})\)\s{0,32}values\s{0,32}(?=\()/gi
/** A string, a bracket, a comma or what lies between them. */
export const SQL_PIECE = /'(?:[^']|''){0,4096}'|[(),]|[^'(),;]{1,256}/y

/** The literals that an `INSERT` puts in columns with secret names. */
function findInRows(text: string): Span[] {
  const spans: Span[] = []
  INSERT.lastIndex = 0
  for (let insert = INSERT.exec(text); insert; insert = INSERT.exec(text)) {
    const columns = (insert[1] ?? '').split(',').map((column) => secrecyOf(column.replace(/\W/g, '')))
    let [at, depth, column] = [INSERT.lastIndex, 0, 0]
    for (let match = matchAt(SQL_PIECE, text, at); match; match = matchAt(SQL_PIECE, text, at)) {
      const [piece, secrecy] = [match[0], columns[column]]
      if (piece === '(') depth++
      else if (depth === 0 && !/^(?:,|\s+)$/.test(piece)) break
      else if (piece === ')') depth--
      else if (piece === ',' && depth < 2) column = depth === 0 ? 0 : column + 1
      else if (piece.startsWith("'") && depth < 3 && secrecy && isSecret(piece.slice(1, -1), secrecy))
        spans.push({ start: at + 1, end: at + piece.length - 1 })
      at += piece.length
    }
    INSERT.lastIndex = at
  }
  return spans
}

/** `name: DB_PASSWORD` and then `value: …`, as Kubernetes, cloud APIs, XML settings, PowerShell and `reg` write it. */
export const PAIR =
  /\b(?:name|key)\\{0,7}["']? ?[:=] ?\\{0,7}["']?([\w.-]{1,64})\\{0,7}["']?,?(?:\s|\\n){1,64}?\\{0,7}["']?value\\{0,7}["']? ?[:=] ?|"(?:name|key)\\{0,7}":\\{0,7}"([\w.-]{1,64})\\{0,7}",\\{0,7}"value\\{0,7}":|(?:-name |\benv:\\{0,4}|-variable |\/v )\\{0,7}["']?([\w.-]{1,64})\\{0,7}["']?(?: \/t \w{1,16})? (?:-value|\/d) /gi

function findPairs(text: string): Span[] {
  return findAtMatches(text, PAIR, (pair) => {
    const isSure = secrecyOf(pair[1] ?? pair[2] ?? pair[3] ?? '', true) === 'sure'
    return isSure ? readSecret(text, PAIR.lastIndex, 'sure') : undefined
  })
}

function findAfterLead(text: string, lead: RegExp): Span[] {
  return findAtMatches(text, lead, () => readSecret(text, lead.lastIndex, 'sure'))
}

/** Each match, or its first group, that is accepted. */
function spansOf(text: string, pattern: RegExp, accepts = (value: string): boolean => isSecret(value, 'sure')): Span[] {
  const spans: Span[] = []
  for (const match of text.matchAll(pattern)) {
    const [start, end] = match.indices?.[1] ?? [match.index, match.index + match[0].length]
    if (accepts(text.slice(start, end))) spans.push({ start, end })
  }
  return spans
}
