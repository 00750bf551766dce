import { isSecret, MAX_NAME_LENGTH, NAME_STEMS, SAMPLE_LENGTH, type Secrecy, secrecyOf } from './names.js'

/** Where a secret lies in a text. */
export interface Span {
  start: number
  end: number
}

/** The end of a name, then what joins it to a value: `=`, `:`, `=>`, `:=`, a tag's `>`, a list's comma or a space. */
export const SETTING = new RegExp(
  `(?:${NAME_STEMS.join('|')})[\\w-]{0,24}(?![\\w-])(\\\\{0,7}["']\\]?|\\}(?= ?= ?\\\\{0,7}["']))?([ \\t]{0,32}(?:=>|[:?]=|={1,3}|:(?!:))[ \\t]{0,32}|>|,\\s{0,32}(?=\\\\{0,7}["'])|[ \\t]{1,32}(?:[\\\\\`^]\\r?\\n\\s{0,32})?)`,
  'gi',
)
/** What stands before a name whose value follows after a space. */
export const TAKES_WORD =
  /(?:(?:^|[^\w-])-|\b(?:[Ss]et|SET)(?:[xX]|env)?(?: [-/]\w{1,8})? \\{0,7}["']?|ENV |login \S{1,64} |\b[Ee]nv:\\{0,4})[\w./:-]{0,96}$/
/** A function whose first argument names a setting, and whose second is its value. */
export const SETTER =
  /(?:set(?:env|header|default|property|EnvironmentVariable)?|add|getenv|environ\.get)\(\\{0,7}["']$/i
/** One dash and a whole word, as PowerShell, Java and Go write an option. */
export const WORD_OPTION = /^-(?:[A-Z][a-z][A-Za-z]*|[A-Z]{2,5}[a-z]+|[a-z][A-Za-z-]+)$/
export const OPENING_QUOTE = /(?:[$bruEN@](?=["']))?(\\{0,7})("""|'''|["'])/y
/** A quote within a string, as the shell, SQL and PowerShell escape it. */
export const EMBEDDED_QUOTE = /'\\''|'"'"'|''(?=\w)|""(?=\w)|(?<=`)"(?=\w)/y
/** What ends an unquoted value: a separator of shell or of a query, the next setting, a tag, an escaped line end. */
export const BARE_END = /(?<!\\) |(?! )\s|\\{0,7}["'`]|[;|]|&&|>[>&/.]|[&,][\w.-]{1,32}[=:]|\$\(|<\/|\\{1,4}[nr]|\\\n/
export const SCHEME = /(?:bearer|basic|token|bot|apikey|key|negotiate|ntlm|ssws)\\?[ \t]{1,8}(?=\S)/iy
export const TYPE =
  /^(?:str|string|String|int|number|bool|boolean|bytes|any|Any|unknown|object|text|TEXT|SecretStr|Uint8Array|await|new|async|function|lambda|typeof|this|self|not|if)$/
export const TYPED_DEFAULT = /[\w&.[\]]{1,32}(?: \| \w{1,16})? = (?=\\{0,7}["'])/y
export const EXPRESSION =
  /^[&*!]{0,2}[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*(?:[([<]|(?:\??\.|::|->)[A-Za-z_]+!?$)|^[([{/]|^[&*][A-Za-z_]+$/
/** A dotted word is code if it starts from a usual object, or reads a field that is named for a secret. */
export const MEMBER = new RegExp(
  `^(?:self|this|process|os|env|var|local|data|module|settings|config|cfg|conf|opts|options|args|params|props|req|request|input|values?|form|body|user|ctx|z|t|[a-z]+[A-Z]\\w*)\\.|\\.(?:value|text|string|data)$|[sS]tr|${NAME_STEMS.join('|')}|[A-Z_]{3}|Pass|Secret|Key|Token`,
)
export const PROSE =
  /(?:^|\s)(?:the|an?|is|are|was|be|to|of|for|in|or|and|not|no|must|should|can|with|from|your|flag|option|argument|instead|invalid|missing|expired|failed|error|denied|incorrect|successfully)(?=[\s:.,]|$)/i

/** Finds the values of secret names: variables, YAML, TOML, JSON, XML, headers, query parameters and long options. */
export function findSettings(text: string): Span[] {
  return findAtMatches(text, SETTING, (match) => {
    const [whole, quote = '', joint = ''] = match
    const start = match.index + whole.length
    const nameEnd = start - joint.length - quote.length
    const name = nameBefore(text, nameEnd)
    const secrecy = secrecyOf(name, joint === '=')
    if (!secrecy) return undefined
    const before = lineBefore(text, nameEnd - name.length)
    if (/^\s/.test(joint) && !/[:=]/.test(joint) && !TAKES_WORD.test(before + name)) return undefined
    return readSetting(text, { before, name, isQuoted: quote !== '', joint, start }, secrecy)
  })
}

/** Reads a secret at each match of a global pattern. The search resumes after the secret, which keeps it linear. */
export function findAtMatches(text: string, pattern: RegExp, read: (at: RegExpExecArray) => Span | undefined): Span[] {
  const spans: Span[] = []
  pattern.lastIndex = 0
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const span = read(match)
    if (span) spans.push(span)
    // A pattern may match no text at all.
    pattern.lastIndex = Math.max(pattern.lastIndex, span?.end ?? 0, match.index + 1)
  }
  return spans
}

/** The line up to `end`, or enough of it. Lines may end in an escaped `\n`. */
export function lineBefore(text: string, end: number): string {
  const sample = text.slice(Math.max(0, end - SAMPLE_LENGTH), end)
  const escaped = sample.lastIndexOf('\\n')
  return sample.slice(
    Math.max(sample.lastIndexOf('\n') + 1, sample.lastIndexOf('\r') + 1, escaped < 0 ? 0 : escaped + 2),
  )
}

/** The letter of an escaped `\n` or `\t` is no part of the next word. */
function nameBefore(text: string, end: number): string {
  let start = end
  while (start > end - MAX_NAME_LENGTH && /[\w.-]/.test(text.charAt(start - 1))) start--
  return text.slice(text[start - 1] === '\\' && /[nt]/.test(text.charAt(start)) ? start + 1 : start, end)
}

/** Reads one word of a command or one literal at `start`, and gives what lies inside its quotes if that is a secret. */
export function readSecret(text: string, start: number, secrecy: Secrecy): Span | undefined {
  const quoted = readQuoted(text, start)
  if (quoted) {
    const value = text.slice(quoted.start, quoted.end)
    // In single quotes a dollar sign is part of the password.
    const literal = text[quoted.start - 1] === "'" ? value.replace(/\$(?=[a-z\d])/, 'S') : value
    return isSecret(literal, secrecy) ? quoted : undefined
  }
  const sample = bareWord(text.slice(start, start + SAMPLE_LENGTH))
  if (/^(?:[<>]|\$?\{\{)/.test(sample) || !isSecret(sample, secrecy)) return undefined
  return { start, end: start + bareWord(text.slice(start)).length }
}

interface Setting {
  /** The line up to the name. */
  before: string
  name: string
  isQuoted: boolean
  joint: string
  /** Where the value begins. */
  start: number
}

function readSetting(text: string, setting: Setting, secrecy: Secrecy): Span | undefined {
  const { before, name, isQuoted, joint, start } = setting
  const sign = joint.trim()
  const isOption = name.startsWith('--') || (WORD_OPTION.test(name) && !/\S$/.test(before.replace(/["'`]$/, '')))
  const isSpaced = /^[\\`^]?$/.test(sign)
  if (isSpaced && (isQuoted ? !/\bset(?:x)? \\{0,7}["'][\w:]*$/i.test(before) : name.startsWith('-') && !isOption))
    return undefined
  if (sign === ',' && !(isQuoted && (isOption || SETTER.test(before)))) return undefined
  // `/pass:word` is an option of a Windows program, and `/etc/passwd:` a path.
  if (sign === ':' && before.endsWith('/'))
    return joint === ':' && before.endsWith(' /') && secrecy !== 'possible'
      ? readSecret(text, start, 'sure')
      : undefined
  if (sign === '>') return before.endsWith('<') ? readElement(text, start, secrecy) : undefined
  if (closesQuote(text, setting)) return undefined
  if (/(?:authorization|cookie)$/i.test(name)) {
    const header = readHeader(text, setting)
    if (header !== 'other') return header
  }
  const isParameter = joint === '=' && /[?&]$/.test(before)
  const stated =
    secrecy === 'likely' && (isParameter || ((isOption || joint === '=') && /token$|-pass$|-pw$/i.test(name)))
      ? 'sure'
      : secrecy
  if (isSpaced && (isOption || /env:\\*$/i.test(before)) && isProse(text, start)) return undefined
  if (isOption) return readSecret(text, start, stated)
  // In cmd's `set "NAME=two words"` the quotes stand around the name too.
  const wrapped =
    joint === '=' && /\bset \\{0,7}"$/i.test(before) && matchAt(/[^"\r\n]{0,256}[^"\\\r\n](?=\\{0,7}")/y, text, start)
  if (wrapped) return isSecret(wrapped[0], stated) ? { start, end: start + wrapped[0].length } : undefined
  if (before.endsWith('${')) return text[start] === '-' ? readSecret(text, start + 1, stated) : undefined
  if (matchAt(OPENING_QUOTE, text, start)) return before.endsWith('? "') ? undefined : readSecret(text, start, stated)
  return isParameter ? readSecret(text, start, stated) : readUnquoted(text, setting, stated)
}

/** An unquoted value is as often a type, a variable or the start of a sentence as it is a secret. */
function readUnquoted(text: string, { before, name, joint, start }: Setting, secrecy: Secrecy): Span | undefined {
  // In `grep PASSWORD= .env` the value is empty.
  if (/^=\s/.test(joint)) return undefined
  const line = restOfLine(text.slice(start, start + SAMPLE_LENGTH))
  const word = bareWord(line)
  const after = line.slice(word.length)
  if (joint === '=' && !/[a-z]/.test(name) && !/^(?:os|process|settings|self)\.|[([]$/.test(word))
    return readSecret(text, start, secrecy)
  const typed = joint.includes(':') && matchAt(TYPED_DEFAULT, text, start)
  if (typed) return readSecret(text, start + typed[0].length, secrecy)
  if (secrecy === 'sure' && /^[|>][+-]?$/.test(line)) return readBlock(text, start + line.length, before)
  const isDotted = /^[\w-]+(?:\.[\w-]+)+$/.test(line) && !MEMBER.test(line)
  if (isDotted && secrecy === 'sure' && /^(?:=|: +)$/.test(joint)) return readSecret(text, start, secrecy)
  if (TYPE.test(word) || EXPRESSION.test(word.replace('[redacted]', 'x')) || /^(?::=|={2,3}|=>)$/.test(joint.trim()))
    return undefined
  if (/^[A-Za-z_]+$/.test(word)) {
    const isVariable = word === name || (/[a-z][A-Z]|_/.test(word) && secrecyOf(word) !== undefined)
    const isCode =
      (joint !== '=' && /^(?:[,);]| ?[|?}])/.test(after)) ||
      /\b(?:const|let|var) $/.test(before) ||
      /^(?:self|this)\./.test(name)
    if (isVariable || isCode || (joint !== '=' && PROSE.test(line))) return undefined
    if (joint !== '=' && /^ [A-Za-z]/.test(after) && /\w/.test(before)) return undefined
  }
  const span = readSecret(text, start, secrecy)
  // In YAML and INI files a passphrase runs to the end of its line.
  const phrase =
    joint !== '=' && secrecy === 'sure' && !/[^\s-]/.test(before) && /^(?: [\w!@%^*+.-]+)+(?= #|$)/.exec(after)
  return span && phrase ? { start, end: span.end + phrase[0].length } : span
}

/** A scheme such as `Bearer` stays. Cookies and signed headers hold several secrets, and go whole. */
function readHeader(text: string, { name, joint, start }: Setting): Span | undefined | 'other' {
  const quoted = readQuoted(text, start)
  const from = quoted?.start ?? start
  const scheme = matchAt(SCHEME, text, from)
  if (scheme) {
    const credential = from + scheme[0].length
    return closesString(text, credential) || isProse(text, credential)
      ? undefined
      : readSecret(text, credential, 'sure')
  }
  const sample = text.slice(from, from + SAMPLE_LENGTH)
  if (/^(?:bearer|basic)(?![\w-])/i.test(sample)) return undefined
  const isList = (/cookie$/i.test(name) ? /^[\w.-]+=/ : /^[\w-]+ \w+=/).test(sample)
  const values = sample.replace(/(?:^|\s)[\w.-]+=\\?"?/g, ' ').split(/["'\r\n]/)[0] ?? ''
  if (!isList || !isSecret(values, 'sure')) return 'other'
  if (quoted || !joint.includes(':')) return quoted ?? 'other'
  const list = matchAt(/(?:=\\?"[^"\s]{1,512}"(?=[,;'"\r\n]|$)|[^"'`\\\r\n]){1,16384}/y, text, start)?.[0] ?? ''
  return { start, end: start + list.length }
}

function readElement(text: string, start: number, secrecy: Secrecy): Span | undefined {
  const value = matchAt(/[^<\n]*(?=<\/)/y, text, start)?.[0] ?? ''
  return isSecret(value, secrecy) ? { start, end: start + value.length } : undefined
}

/** A YAML block scalar: the lines that are indented deeper than its key. */
function readBlock(text: string, lineEnd: number, indent: string): Span | undefined {
  const lines = /\r?\n( +)[^\r\n]*/y
  let span: Span | undefined
  for (let line = matchAt(lines, text, lineEnd); line?.[1] && line[1].length > indent.length; line = lines.exec(text)) {
    span = { start: span?.start ?? lines.lastIndex - line[0].trimStart().length, end: lines.lastIndex }
  }
  return span
}

/** The inside of the string that opens at `start`, however many times its quotes were escaped. */
function readQuoted(text: string, start: number): Span | undefined {
  const [opening, escapes = '', quote = ''] = matchAt(OPENING_QUOTE, text, start) ?? []
  if (!opening) return undefined
  const from = start + opening.length
  // PowerShell's here-string has its quotes on lines of their own.
  const here = opening.startsWith('@') && matchAt(/\r?\n([^\r\n]{1,4096})\r?\n["']@/dy, text, from)?.indices?.[1]
  if (here) return { start: here[0], end: here[1] }
  let lineEnd: number | undefined
  for (let at = from, slashes = 0; at < text.length; at++) {
    const char = text[at]
    if (char === '\n') lineEnd ??= at
    if (char === quote[0] && text.startsWith(quote, at)) {
      const embedded = quote.length === 1 && slashes === 0 && matchAt(EMBEDDED_QUOTE, text, at)
      if (embedded) at += embedded[0].length - 1
      else if (slashes < escapes.length) return { start: from, end: lineEnd ?? at - slashes }
      else if (slashes % (2 * escapes.length + 2) === escapes.length) {
        // On a later line, a quote that does not end a word belongs to something else.
        const isClosing =
          lineEnd === undefined || quote.length > 1 || (!/[\s=(]/.test(text.charAt(at - 1)) && closesString(text, at))
        return { start: from, end: isClosing ? at - escapes.length : (lineEnd ?? at) }
      }
    }
    slashes = char === '\\' ? slashes + 1 : 0
  }
  return { start: from, end: lineEnd ?? text.length }
}

/** In `grep "PASSWORD=" .env` the quote ends the string around the name, and opens no value. */
function closesQuote(text: string, { before, isQuoted, start }: Setting): boolean {
  const quote = matchAt(OPENING_QUOTE, text, start)?.[2]
  return quote !== undefined && !isQuoted && closesString(text, start) && before.split(quote).length % 2 === 0
}

function closesString(text: string, at: number): boolean {
  return matchAt(/\\{0,7}["'](?:[\s,;)\]}|&+>]|\\n|$)/y, text, at) !== null
}

/** What follows an option in help and error text, or the next option. */
function isProse(text: string, start: number): boolean {
  const word = bareWord(text.slice(start, start + SAMPLE_LENGTH))
  return (
    /^(?:[-[(]|(?:TOKEN|PASSWORD|SECRET|KEY|TEXT|VALUE|token|value)$)/.test(word.replace('[redacted]', 'x')) ||
    (word.length > 1 && PROSE.test(word))
  )
}

/** The unquoted word that opens `text`, without the punctuation of whatever surrounds it. */
function bareWord(text: string): string {
  const word = text.slice(0, BARE_END.exec(text)?.index)
  let end = 0
  for (let depth = 0; end < word.length; end++) {
    if ('([{'.includes(word.charAt(end))) depth++
    else if (')]}'.includes(word.charAt(end)) && --depth < 0 && !/\w/.test(word.charAt(end + 1))) break
  }
  while (end > 0 && ',.&\\'.includes(word.charAt(end - 1))) end--
  return word.slice(0, end)
}

function restOfLine(text: string): string {
  return text.slice(0, /[\r\n]|\\{1,4}[rn]/.exec(text)?.index).trimEnd()
}

export function matchAt(sticky: RegExp, text: string, at: number): RegExpExecArray | null {
  sticky.lastIndex = at
  return sticky.exec(text)
}
