import { looksRandom } from './names.js'
import { lineBefore, readSecret, type Span } from './settings.js'

/** Programs and subcommands with an option for a secret. The option's pattern ends where the secret begins. */
const PROGRAMS: [programs: string, option: RegExp][] = [
  [
    'mysql mysqldump mysqladmin mysqlimport mysqlshow mysqlcheck mysqlsh mysqlpump mysqlbinlog mariadb mariadb-dump mariadb-admin 7z 7za rar unrar',
    /\s-h?p(?!\d+:\d)/g,
  ],
  [
    'curl',
    /\s(?:-[a-zA-Z]{0,6}[uU] {0,8}|--(?:proxy-)?user[ =])(?<quote>\\{0,7}["'])?[^\s:"']{0,128}:|\s(?:-b|--cookie) (?=["']?[\w.-]{1,64}=)|\s--oauth2-bearer /g,
  ],
  ['http https xh', /\s(?:-a|--auth)[ =](?<quote>\\{0,7}["'])?[^\s:"']{1,128}:/g],
  ['smbclient rpcclient smbget', /\s(?:-U {0,8}|--user[ =])(?<quote>\\{0,7}["'])?[^\s%"']{1,128}%/g],
  ['lftp', /\s-u {0,8}(?<quote>\\{0,7}["'])?[^\s,"']{1,128},/g],
  ['sqlplus sqlldr expdp impdp rman', /\s(?:userid=)?\w{1,64}\/(?=[^\s@/]{1,128}(?:@|\s|$))/g],
  ['sshpass', /^sshpass(?: -v)? {1,8}-p {0,8}/g],
  [
    'login mongo mongosh mongodump mongorestore mongoexport mongoimport twine cqlsh cypher-shell rabbitmqadmin psexec certutil',
    /\s-p[ =]{0,8}(?![\d:]+:\d|assword)/g,
  ],
  ['redis-cli valkey-cli keydb-cli redis-benchmark', /\s(?:-a|AUTH|auth) {1,8}/g],
  ['sqlcmd osql isql tsql bcp mssql-cli mosquitto_pub mosquitto_sub ipmitool zip unzip', /\s-P {0,8}(?!assword)/g],
  [
    'ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd add-generic-password add-internet-password',
    /\s-w {0,8}/g,
  ],
  ['unlock-keychain create-keychain', /\s-p {1,8}/g],
  ['openssl', /\s(?:pass:|-k )/g],
  ['ssh-keygen', /\s-[NP] {1,8}/g],
  ['snmpget snmpwalk snmpset', /\s-[cAX] {1,8}/g],
  ['codecov codecovcli vercel doctl flyctl influx', /\s-t {1,8}/g],
  ['nuget choco', /\s(?:-k|setapikey) {1,8}/gi],
  ['htpasswd', /^htpasswd -(?:[a-zA-Z]{0,4}n[a-zA-Z]{0,4}|[a-zA-Z]{1,6} \S{1,256}) [\w.@-]{1,64} (?=[^\s>|])/g],
  ['rabbitmqctl', /\s(?:add_user|change_password|authenticate_user) \S{1,64} /g],
  ['vault', /^vault (?:login|operator unseal) (?!\w{1,32}=)(?=\S{0,64}\d)/g],
  ['secret', /^secret set \w+(?: \S+){0,4}? (?:-b|--body)[ =]/g],
  ['schtasks signtool taskkill tasklist systeminfo', /\s\/r?p {1,8}(?![/*])/gi],
  ['sc', /\spassword= {1,8}/gi],
  [
    'net',
    /^net(?:\.exe)? (?:user (?:"[^"]{1,64}"|[^\s/"]{1,64})|use (?:[a-z*]:? )?\\\\\S{1,256}(?: \/u(?:ser)?:\S{1,128})?) (?![/*>]|\d>)(?=\S{1,128}(?: \/|\s{0,8}$|\\n))/gi,
  ],
  ['ConvertTo-SecureString', /^ConvertTo-SecureString(?: -(?:AsPlainText|Force)){0,2} (?:-String[ :])?(?!\()/gi],
]
/** A piece of one command: plain text, an escape, a continued line, or a whole quoted argument. */
export const COMMAND_PIECE =
  /(?:(?<=[\s=])|(?<=\s-\w))(?:\\{0,7}"[^"]*"|'[^']*')|[^\n;&|'"\\]+|\\[^"]|(?<=\w)&(?=\w)|(?:(?<= [`^])|(?<= [`^]\r))\n/y

/** Windows takes a program's name in any case, and its path may be quoted. */
export const COMMANDS = PROGRAMS.map(([programs, option]) => ({
  hints: programs.split(' ').flatMap((word) => (word.length < 5 ? [`${word} `, `${word}.exe`] : word)),
  name: `(?:(?<![\\w/.-])|(?<=bin/)|(?<=\\./|\\\\n))(?:${programs.replaceAll(' ', '|')})(?:\\.exe(?:\\\\{0,7}["'])?)?(?=[ \\t])`,
  option,
}))

/** Phrases of SQL, shell and PowerShell that end where a secret begins. */
export const LEADS: { hints: string[]; lead: RegExp }[] = [
  {
    hints: ['identified ', 'password'],
    lead: /(?<!["'])\b(?:(?:identified (?:with \w{1,32} )?(?:by|as)(?: password)?|password for \S{1,128} ?=|(?:old_)?password)(?:\s{1,32}|\()(?=[EN]?\\{0,7}["'][^\s,;)])|user \S{1,128} identified by (?=\w)(?!password|random))/gi,
  },
  // A password on its way to a hash.
  {
    hints: ['crypt(', 'pwdcompare(', 'pass', 'pwd', 'secret'],
    lead: /(?:\b(?:crypt|pwdencrypt|pwdcompare)|(?:pass(?:word|wd)?|pwd|secret)(?:_?hash|_digest)?["`\]]? ?= ?(?:\w{1,16}\()?(?:md5|sha\d{0,3}|digest|hash|encrypt))\( ?(?=[EN]?\\{0,7}["'])|(?:pass(?:word|wd)?|pwd)(?:_?hash)?\]? ?= ?hashbytes\('\w{1,16}', ?(?=N?')/gi,
  },
  // The key of a cipher.
  {
    hints: ['crypt(', 'crypt_bytea(', 'hmac(', 'bypassphrase('],
    lead: /\b(?:(?:(?:aes|des|pgp_sym)_(?:en|de)crypt(?:_bytea)?|hmac)\((?:'[^']{0,256}'|[^'(),]{1,64}(?:\([^()]{0,256}\))?), ?|(?:en|de)cryptbypassphrase\()(?=[EN]?')/gi,
  },
  {
    hints: ['--password-stdin', '--with-token', 'sudo -S', 'passwd --stdin', 'ConvertTo-SecureString'],
    lead: /(?:\b|\\n)(?:echo(?: -n)?|printf(?: ["']?%s["']?)?|Write-Output) (?=[^|\n]{1,256}\|[^|\n]{0,128}(?:--password-stdin|--with-token|sudo -S|passwd --stdin|ConvertTo-SecureString))/g,
  },
  {
    hints: ['chpasswd'],
    lead: /(?:\b|\\n)echo \\{0,7}["']?[\w.-]{1,64}:(?=[^|\n]{1,256}\| ?(?:sudo )?chpasswd)/g,
  },
  {
    hints: ['ConvertTo-SecureString', '--password-stdin', '--with-token'],
    lead: /(?:^|[\s(=]|\\n)(?=\\{0,7}(?:"[^"\n]{1,256}"|'[^'\n]{1,256}') ?\| ?(?:ConvertTo-SecureString|[\w ]{1,32} (?:login|auth) [^|\n]{0,128}(?:--password-stdin|--with-token)))/gi,
  },
  // A user and then a password, as .NET's and Python's classes take them.
  {
    hints: ['Credential', 'BasicAuth', 'auth=('],
    lead: /(?:(?:Network|PS)Credential(?:\]::new\(| ?\(| -ArgumentList \(?| )|BasicAuth\(|\bauth=\()(?:\\{0,7}["'][^"'\n]{0,128}["']|\$?\w{1,64}), ?(?=\\{0,7}["'])/gi,
  },
]

/** Finds the secrets among the options of each run of a program. The pattern is compiled late, so hooks start sooner. */
export function findOptions(text: string, pattern: string, option: RegExp): Span[] {
  const spans: Span[] = []
  const program = new RegExp(pattern, 'gi')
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

export const SHORT_OPTION_HINTS = [' -t', ' -k', ' -p']
export const SHORT_OPTION = / -([tkp])(?: {1,8}|=)(?=\\{0,7}["']?[^\s"'-])/gi
/** Programs whose `-t`, `-k` and `-p` take the names and ids of things, which may look random but have no capitals. */
export const TAKES_IDS =
  /\b(?:git|docker|podman|nerdctl|buildah|kubectl|tmux|screen|mkdir|mktemp|pytest|jest|vitest|cargo|ssh|scp|cp|mv|ls|grep|rg|claude|journalctl)\s[^|;&]*$/
export const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/
export const USER_OPTION = /\s(?:-[uU]|--user(?:name)?)[ =][^|;&]*$/

/** In a program that is not known, a short option holds a secret if its value looks random, or follows a user's name. */
export function findAfterShortOptions(text: string): Span[] {
  const spans: Span[] = []
  SHORT_OPTION.lastIndex = 0
  for (let option = SHORT_OPTION.exec(text); option; option = SHORT_OPTION.exec(text)) {
    const span = readSecret(text, SHORT_OPTION.lastIndex, 'sure')
    if (!span) continue
    const [value, before] = [text.slice(span.start, span.end), lineBefore(text, option.index)]
    SHORT_OPTION.lastIndex = span.end
    if (/[\s/:]|\.[a-z]{1,5}$/.test(value) || (!/[A-Z]/.test(value) && TAKES_IDS.test(before))) continue
    const isPassword =
      /p/i.test(option[1] ?? '') && USER_OPTION.test(before) && /^(?=.*[A-Za-z])(?=.*[\d!@#]).{6}/.test(value)
    if (isPassword || looksRandom(value) || (!/p/i.test(option[1] ?? '') && UUID.test(value))) spans.push(span)
  }
  return spans
}
