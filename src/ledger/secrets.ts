import { searchByHints } from './secret-hints.js'
import { isSecret, NAME_STEMS, secrecyOf } from './secret-names.js'
import { findSettings, readSecret, type Span } from './secret-settings.js'

/** One kind of secret. `find` runs only on text that holds one of the `hints`, and takes linear time. */
interface Finder {
  hints: string[]
  /** `places` are where the hints stand, in order. */
  find(text: string, places: number[]): Span[]
}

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
const WORD_START = '(?<=^|[^A-Za-z\\d]|\\\\[nrt]|%[\\dA-F]{2}|[[;]\\d{1,3}m)'
const TOKEN = new RegExp(`${WORD_START}(?:${TOKENS.map(([prefixes, rest]) => anyOf(prefixes) + rest).join('|')})`, 'g')

const KEY_EDGE = /-----(BEGIN|END) [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----/g
const KEY_CHARACTER = /[\w+/=\s\\:,.…→[\]-]/

/** Programs and subcommands with an option for a secret. The option's pattern ends where the secret begins. */
const PROGRAMS: [programs: string, option: RegExp][] = [
  [
    'mysql mysqldump mysqladmin mysqlimport mysqlshow mysqlcheck mysqlsh mariadb mariadb-dump 7z 7za',
    /\s-p(?!\d+:\d)/g,
  ],
  [
    'curl',
    /\s(?:-[a-zA-Z]{0,6}[uU] {0,8}|--(?:proxy-)?user[ =])(?<quote>\\{0,7}["'])?[^\s:"']{0,128}:|\s(?:-b|--cookie) (?=["']?[\w.-]{1,64}=)/g,
  ],
  ['sshpass', /^sshpass(?: -v)? {1,8}-p {0,8}/g],
  ['login mongo mongosh mongodump mongorestore mongoexport mongoimport twine', /\s-p[ =]{0,8}(?![\d:]+:\d)/g],
  ['redis-cli valkey-cli', /\s(?:-a|AUTH|auth) {1,8}/g],
  ['sqlcmd bcp mosquitto_pub mosquitto_sub zip unzip', /\s-P {0,8}/g],
  ['ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami', /\s-w {0,8}/g],
  ['openssl', /\s(?:pass:|-k )/g],
  ['secret', /^secret set \w+(?: \S+){0,4}? (?:-b|--body)[ =]/g],
]
/** A piece of one command: plain text, an escape, or a whole quoted argument. */
const COMMAND_PIECE = /(?<=[\s=]|\s-\w)(?:\\{0,7}"[^"]*"|'[^']*')|[^\n;&|'"\\]+|\\[^"]|(?<=\w)&(?=\w)/y

const COMMANDS = PROGRAMS.map(([programs, option]): Finder => {
  const name = new RegExp(`(?<=^|[^\\w/.-]|bin/|\\\\n)${anyOf(programs)}(?:\\.exe)?(?=[ \\t])`, 'g')
  return { hints: programs.split(' ').map((word) => word.padEnd(3)), find: (text) => findOptions(text, name, option) }
})

const findersFor = searchByHints<Finder>([
  { hints: NAME_STEMS, find: findSettings },
  { hints: TOKENS.flatMap(([prefixes]) => prefixes.split(' ')), find: findTokens },
  { hints: ['PRIVATE KEY'], find: findPrivateKeys },
  { hints: ['://', ':\\/', '@tcp('], find: findInUrls },
  { hints: ['bearer ', 'basic '], find: findBareCredentials },
  { hints: ['identified ', 'password'], find: findInSql },
  { hints: ['--password-stdin', '--with-token', 'sudo -S'], find: findPiped },
  { hints: ['value:', 'value=', 'value =', 'value"', "value'", 'value\\'], find: findPairs },
  ...COMMANDS,
])

/** Every secret in `text`. The spans come in no order and may overlap. */
export function findSecrets(text: string): Span[] {
  let spans: Span[] = []
  for (const [{ find }, places] of findersFor(text)) spans = spans.concat(find(text, places))
  return spans
}

function anyOf(words: string): string {
  return `(?:${words.replaceAll('.', '\\.').replaceAll(' ', '|')})`
}

function findTokens(text: string): Span[] {
  // A dotless `eyJ…` is more often a cursor or a digest than a credential.
  return spansOf(text, TOKEN, (token) => !token.startsWith('eyJ') || token.includes('.'))
}

/** A key that was cut short has lost one of its edges, and then its base64 lines say how far it reaches. */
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

const URL_AUTHORITY = /:\\?\/\\?\/((?:[^\s"'`<>\\:]|:(?!\\?\/\\?\/))+)/dg
const WEBHOOK =
  /(?:hooks\.slack\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/webhooks\/|webhook\.office\.com\/webhook\w{0,2}\/|hooks\.zapier\.com\/hooks\/catch\/|api\.telegram\.org\/bot)([\w/@:-]{12,})/dg
const SIGNED_PARAMETER =
  /[?&](?:(?:x-amz-|x-goog-)?signature=|sig=|jwt=|sessionid=|(?:code|key)=(?=[\w%.~+/-]{16}))([\w%.~+/=-]+)/dgi
const GO_DSN = /\w:([^\s:"'`]{1,128})@tcp\(/dg

function findInUrls(text: string): Span[] {
  const passwords = spansOf(text, URL_AUTHORITY, () => true).flatMap(({ start, end }) => {
    const span = userSecret(text.slice(start, end))
    return span ? [{ start: start + span.start, end: start + span.end }] : []
  })
  return passwords.concat(spansOf(text, WEBHOOK), spansOf(text, SIGNED_PARAMETER), spansOf(text, GO_DSN))
}

/** The password in what follows `://`, or a token in the user's place. A password may hold `@`, `/` and `#`. */
function userSecret(address: string): Span | undefined {
  const firstAt = address.indexOf('@')
  if (firstAt < 0) return undefined
  const hostEnd = address.slice(firstAt).search(/[/?]|[,;|]/)
  const at = address.lastIndexOf('@', hostEnd < 0 ? address.length : firstAt + hostEnd)
  const colon = address.slice(0, at).indexOf(':')
  const user = address.slice(0, colon < 0 ? at : colon)
  if (/[/?#]|^\[(?!redacted)/.test(user)) return undefined
  if (/^[\w-]{20,}$/.test(user) && /\d/.test(user)) return { start: 0, end: at }
  const password = address.slice(colon + 1, at)
  const isPort = /^(?:\d{1,5}|\$\{?\w+\}?)[/?]/.test(password)
  return colon >= 0 && !isPort && isSecret(password, 'sure') ? { start: colon + 1, end: at } : undefined
}

function findBareCredentials(text: string): Span[] {
  return [
    spansOf(text, /\b[Bb]earer ([\w.~+/=-]*[\w=])/dg, (token) =>
      /\d/.test(token) ? token.length >= 6 : token.length >= 20,
    ),
    spansOf(text, /\bBasic ([A-Za-z\d+/]{8,}={0,2})/dg, (pair) =>
      /^[ -9;-~]+:[ -~]*$/.test(Buffer.from(pair, 'base64').toString('latin1')),
    ),
  ].flat()
}

const SQL_PASSWORD =
  /\b(?:identified (?:with \w{1,32} )?(?:by|as)(?: password)?|password for \S{1,128} ?=|password)(?:\s{1,32}|\()(?=E?\\{0,7}["'][^\s,;)])|\buser \S{1,128} identified by (?=\w)(?!password|random)/gi

function findInSql(text: string): Span[] {
  return valuesAfter(text, SQL_PASSWORD, (match) => !/["']$/.test(text.charAt(match.index - 1)))
}

function findPiped(text: string): Span[] {
  return valuesAfter(
    text,
    /(?:\b|\\n)(?:echo(?: -n)?|printf(?: ["']?%s["']?)?) (?=[^|\n]{1,256}\|[^|\n]{0,128}(?:--password-stdin|--with-token|sudo -S))/g,
  )
}

/** `name: DB_PASSWORD` and then `value: …`, as Kubernetes, cloud APIs and XML settings write it. */
const PAIR =
  /\b(?:name|key)\\{0,7}["']? ?[:=] ?\\{0,7}["']?([\w.-]{1,64})\\{0,7}["']?,?(?:\s|\\n){1,64}?\\{0,7}["']?value\\{0,7}["']? ?[:=] ?|"(?:name|key)\\{0,7}":\\{0,7}"([\w.-]{1,64})\\{0,7}",\\{0,7}"value\\{0,7}":/gi

function findPairs(text: string): Span[] {
  return valuesAfter(text, PAIR, (match) => secrecyOf(match[1] ?? match[2] ?? '', true) === 'sure')
}

function findOptions(text: string, program: RegExp, option: RegExp): Span[] {
  const spans: Span[] = []
  program.lastIndex = 0
  for (let name = program.exec(text); name; name = program.exec(text)) {
    let end = program.lastIndex
    COMMAND_PIECE.lastIndex = end
    while (COMMAND_PIECE.test(text)) end = COMMAND_PIECE.lastIndex
    let covered = 0
    for (const match of text.slice(name.index, end).matchAll(option)) {
      const start = name.index + match.index + match[0].length
      if (start < covered || (match[0].endsWith(' ') && text[start] === '-')) continue
      const quote = match.groups?.quote
      const span = readSecret(text, start, 'sure')
      if (!span || (quote && span.start > start)) continue
      const closing = quote ? text.slice(start, end).indexOf(quote) : -1
      covered = closing < 0 ? span.end : start + closing
      spans.push({ start: span.start, end: covered })
    }
    program.lastIndex = Math.max(end, covered)
  }
  return spans
}

/** The value that follows each match. */
function valuesAfter(text: string, lead: RegExp, applies?: (match: RegExpExecArray) => boolean): Span[] {
  const spans: Span[] = []
  lead.lastIndex = 0
  for (let match = lead.exec(text); match; match = lead.exec(text)) {
    const span = applies?.(match) === false ? undefined : readSecret(text, lead.lastIndex, 'sure')
    if (!span) continue
    spans.push(span)
    lead.lastIndex = span.end
  }
  return spans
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
