import { isSecret, looksRandom, SAMPLE_LENGTH, secrecyOf } from './names.js'
import { findAtMatches, lineBefore, matchAt, type Span } from './settings.js'

// Secrets that are stated in a sentence: "the staging password is …", "use … as the token", "密码是…".
// Most sentences about a password state none, so the looser the wording, the more a value must look like a secret.

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join('|').replaceAll('_', ' ')})`

/** The Latin and Cyrillic alphabets. In other scripts a word needs no space to end it. */
const LETTERS = 'A-Za-zÀ-ɏЀ-ӿ'

const PASSWORD = anyOf(`password passphrase pass_phrase passcode passwort kennwort mot_de_passe contrase[ñn]a senha
  palavra-passe wachtwoord has[łl]o heslo l[öo]senord(?:et)? adgangskoden? passord(?:et)? salasana jelsz[óo] parola
  [şs]ifre(?:si|m|miz|niz)? kata_sandi(?:nya)? mật_khẩu парол[ья] паролем κωδικός 密码 密碼 口令 パスワード 비밀번호 암호
  पासवर्ड รหัสผ่าน كلمة_المرور كلمة_السر סיסמה`)
const TOKEN =
  anyOf(`token secret credential (?:api|access|secret|private|license|licence|signing|encryption|master|auth)[-\\s\\x5f]?key
  api-schl[üu]ssel cl[ée]_(?:d['’])?api clave_(?:de_(?:la_)?)?api chave_(?:d[ae]_)?api chiave_api jeton токен ключ_api
  api-ключ 令牌 密钥 密鑰 秘钥 トークン apiキー シークレット 토큰 api_키`)
/** Words that name a password in some sentences, and something else in most. */
const SHORT = anyOf('pw pwd passwd pass mdp clave')
const LOGIN = anyOf(
  'credentials creds login zugangsdaten identifiants credenciales credenciais (?:log|sign)(?:ged|ed)?_in',
)
const KEY = anyOf('key pat schl[üu]ssel cl[ée] chave chiave ключ')

/** A word for a secret. Its groups are the kinds in `KINDS`. */
export const NOUN = new RegExp(
  `(?:(${PASSWORD})|(${TOKEN})|(?<![${LETTERS}])(?:(${SHORT})|(${LOGIN})|(${KEY})|(pin(?: code| number)?)))(?:(?<![${LETTERS}])|(?![${LETTERS}\\d_]))`,
  'gi',
)
export const KINDS = ['password', 'token', 'short', 'login', 'key', 'pin'] as const
type Kind = (typeof KINDS)[number]

/** Every `NOUN` contains one of these. */
export const PROSE_HINTS = `pass kennwort contrase senha wachtwoord hasło haslo heslo senord adgangskode salasana jelsz
  parola ifre sandi khẩu арол ПАРОЛ ωδικός 密码 密碼 口令 パスワ 비밀번 암호 पासवर्ड รหัส كلمة סיסמה token secret cred key ssel
  clé clave chave chiave jeton окен люч 令牌 密钥 密鑰 秘钥 トークン キー シークレ 토큰 pw mdp login zugangsd identifiants`
  .split(/\s+/)
  .concat('log in', 'sign in', 'gged in', 'gned in', 'api 키', 'cle ', 'pin ', 'pin:', 'pat ', 'pat:')

const IS =
  anyOf(`is Is IS was are will_be should_be would_be must_be remains reads becomes ist lautet war est sera c['’]est es
  era ser[áa] é è luidt`)
/** "Is" in languages whose ordinary words are not listed below, and words for "to". */
const IS_OR_TO = anyOf('to as auf zu en à a por para in naar на это jest je är er on adalah là هي היא')
const SET = anyOf('set reset changed? updated? rotated?')
const ADVERB = anyOf(
  'now still just simply always currently actually literally jetzt nun maintenant ahora agora ora nu',
)
const OF =
  anyOf(`for For FOR of to on in at from that which i we you used here für fuer von vom des der zum zur de du pour para
  del da do per di della van voor от для к dla för till til untuk của`)
const PARTICLE = anyOf('(?:就?是|[为為]|改成|改[为為]|设置?[为成]|設定?[為成]) [はがを]、? [는은이가를을] คือ')
const CLOSING = `(?:\\\\{0,7}["'\`*]{1,3})?(?: \\([^()\\n]{1,40}\\))?`
const WORD = `[^\\s,;!?=|&(){}]{1,48}(?<![.:])`
const CLAUSE = '(?:[^\\n.,;:!?=|&(){}]|[.:](?=\\w)){1,64}?'
/** Whose secret it is: "for the staging database". */
const OWNER = `(?: ${OF} ${CLAUSE})?`
const COLON = '(?: ?[:：](?:\\s|\\\\n){0,4}| {1,3})'

/**
 * What joins a noun to its value, and whether it states outright that the value is the secret. Ignoring case would make
 * these many times slower to compile, which every hook would pay for.
 */
export const LINKS: { link: RegExp; isStated: boolean }[] = [
  {
    link: `${OWNER}(?:(?:,? (?:which |it )?${IS}|['’]s)(?: ${ADVERB})?| (?:is|was|has been|got)(?: ${ADVERB})? ${SET} to)${COLON}`,
    isStated: true,
  },
  { link: ` ?(?:${PARTICLE}[ :：]{0,3}|： {0,3})`, isStated: true },
  { link: `${OWNER} ${IS_OR_TO}${COLON}`, isStated: false },
  { link: `${OWNER}(?:(?<= \\S{2})|(?<=\\S{3}))(?: [—–→-] | [-=]> )`, isStated: false },
  { link: ` ${OF} ${CLAUSE}(?:: {1,3}| = |\\? (?:[Ii]t['’]s |[Ii]t is )?)`, isStated: false },
  { link: ` (?:от|для|к)(?: [а-яё]{1,24}| [a-z]{1,24}){1,3} `, isStated: false },
  { link: '(?: {1,3}|(?<=[^ -ӿ]))', isStated: false },
].map(({ link, isStated }) => ({ link: new RegExp(CLOSING + link, 'y'), isStated }))
/** A label. Those that a program could use as a name are read as settings instead. */
export const LABEL = /(?:\\{0,7}["'*]{1,2})? ?[:=]\*{0,2} {0,3}/y
/** A user's name before the password: "the credentials are admin / …", "log in as admin with …". */
export const ACCOUNT = new RegExp(
  `${OWNER}(?: (?:${IS}|as|with|using) |: )[\`*]{0,2}[\\w.@+-]{1,64}[\`*]{0,2}(?: ?/ ?|:| and | with )`,
  'iy',
)
/** Words before a noun that make the next word its value: "change the …", "as admin with …". */
export const AFTER_SET = new RegExp(`\\b${SET} (?:${WORD} ){0,3}$`, 'i')
export const AFTER_USER =
  /\b(?:as|user(?:name)?:?|login:?) (?!(?:name|id|and|or|an?|the|with)\b)[^\s,]{2,64}(?:, (?:and )?| and | with | \/ | )(?:the )?$/i
/** Words before a noun that make it something else, or the object of a search. */
export const OTHER_SENSE =
  /\b(?:page|next|unexpected|expected|design|primary|foreign|sort|partition|cache|public|idempotency|object|host|gpg|grep(?: -\w{1,8})?|rg)[ _-]?$/i
/** The value comes first: "… is the password", "use … as the token". */
export const VALUE_FIRST = new RegExp(
  `(?: (?:${IS}|as|for|als|comme|como|come|как)(?: (?:the|my|our|your|its|das|mein|unser|le|mon|la|mi|a|minha|o|el|il|het)(?: [\\w'-]{1,24}){0,3})? | ?(?:是|作为|が)[^\\s!-~]{0,8})$`,
  'i',
)
export const LAST_WORD =
  /(?:^|[\s(，：])(\\{0,7}["'`“‘«„「]|\*\*)?([^\s"'`“‘«„「，：\\]{4,}?)(?:\\{0,7}["'`”’»“」]|\*\*)?$/
export const CLAUSE_END =
  /[.,;!)]?(?:\s{0,8}$|\r?\n|\\n|\\{0,7}["'](?![A-Za-z]))|[.,;!] |[^ -ӿ]| (?:and|but|so|for|on|if|in|when|now|btw|und|et|y|e|[—–-]|\()(?![A-Za-z])/y

export const QUOTED =
  /(\\{0,7}["'`]|\*\*`?|[“‘„「『]|« ?)([^\s"'`\\](?:(?:[^\n"'`”’»“」』\\*]|\*(?!\*)){0,126}[^\s"'`”’»“」』\\*])?)(?:\\{0,7}["'`]|\*\*|[”’“」』]| ?»)/y
export const BARE = /[!#-&(-[\]-_a-~À-ɏЀ-ӿ]{0,1024}[!#-&*+/-9=@-Z^_a-z~À-ɏЀ-ӿ]/y
/** The first word later in the sentence that has capitals, small letters and digits, and is no name made of words. */
export const LATER_WORD =
  /(?:['’]s|,)? (?:[^\s.;=|&"'`\\]{1,32} ){0,12}?[("'`]?(?!\w{0,32}[A-Z][a-z]{3}\w{0,32}[A-Z][a-z]{3})((?=[^\s\d]{0,64}\d)(?=[^\sa-z]{0,64}[a-z])(?=[^\sA-Z]{0,64}[A-Z])[\w!@#$%^&*+-]{8,256})(?![\w/=(-]|\.\w)/y
/** Every value but a password in plain words has something like this. Most nouns have none near them. */
export const MIXTURE = /[A-Za-z][\d!@#$%^&*]|[\d!@#$%^&*][A-Za-z]|\d{4}|[a-z][A-Z][a-z]{0,2}[A-Z]/
export const PHRASE = /[a-z]{2,16}(?: [a-z]{2,16}){2,7}/y

/** Words with digits or signs that are not secrets: addresses, files, code, sizes, dates, versions and algorithms. */
export const TECHNICAL = new RegExp(
  [
    '^[-<[({/\\\\]|^#\\d+$|^@[a-z]+\\d*$|^\\w+://|^[\\w.+-]+@[\\w-]+\\.[a-z.]+$|\\[redacted|\\.\\.\\.|…',
    '^[\\w./-]+\\.[a-z]{1,5}(?::\\d+){0,2}$|^[a-z.\\d_-]+(?:/[a-z.\\d_-]*)+$|^[\\w.]+[(<[]|^[\\w.-]+=[^=]',
    '^[A-Z][A-Z\\d]*(?:_[A-Z\\d]+)+$|^0x[\\da-fA-F]{40}$|^[~v]?\\d+(?:[.,:-]\\d+)+(?:T[\\d:.]+Z?)?\\+?$',
    '^~?[\\d.-]+\\+?-?(?:bits?|bytes?|char(?:acter)?s?|digits?|words?|[kKmMgG][bB]|ms|sec(?:ond)?s?|min(?:ute)?s?|hours?|days?)$',
    '-(?:[a-z]+ed|only|safe|like|style|compatible|specific)$',
  ].join('|'),
)
export const ALGORITHM =
  /^(?:(?:sha|md|aes|rsa|base|utf|argon|pbkdf|hmac|oauth|ed|x|secp|[hre]s|p|u?int|erc|bip|tls|ipv|auth|web|chacha|scram-sha)-?\d{1,5}(?:[a-z]{0,5}\d?)(?:-[a-z\d]{1,8}){0,2}|1password)$/i
/** Words that no passphrase is made of. */
export const FUNCTION_WORD = new RegExp(
  `^${anyOf(`the an? is are was be been to of for in on at by as or and but not no nor so if it its this that these those
  my your our their his her with from than then too very only also all any both each some such more most less what which
  where when who how why there here now never always still just yet ever again out up off over per non via can will has
  have you we they nicht zu der die das ein und pas le la les un une trop et de el los muy que y não nao muito il niet te`)}$`,
  'i',
)
/** What is said of a password and is not one: participles and adjectives by their endings, and the others by name. */
export const PREDICATE = new RegExp(
  `(?:ed|ing|ly|[ai]ble|ive|less|ful|ous|[ao]ry|ic|[^ai]al|ial|[st]ion|ent|ment|ness|ity|where|thing|lich|ig|bar|iert|oire|[ai]d[ao]|[aiu]t[ao]|[óo]ri[ao]|[ií]vel)$|^(?:ab|ein|auf|zurück)?ge[a-z]+(?:t|en)$|^${anyOf(`
  (?:in)?valid (?:in)?correct (?:un)?set (?:un)?known (?:in)?secure (?:un)?safe wrong right empty blank null nil none
  weak(?:er)? strong(?:er)? long(?:er)? short(?:er)? good bad fine okay ready stale old new same secret private public
  hidden shown given taken written chosen stolen forgotten broken gone lost kept sent read held built made found left
  put reset done unique random simple easy hard plain(?:text)? clear(?:text)? text string hash(?:es)? true false default
  important redundant irrelevant relevant enough unclear obsolete complex common fake dummy garbage junk real exact
  equal zero one two low high small large big fresh live open free dead next last first later soon today below above
  inside outside within without under behind before after because part side case due bound meant wasted worth moot
  numeric alphanumeric ascii unicode lowercase uppercase bcrypt scrypt argon salt fields? inputs? forms? auth login
  prompts? checks? rules? policy manager length strength box(?:es)? pairs? values? placeholder variable user mine yours
  ours theirs whatever nonempty overwritten thrown drawn rewritten unused intact complete incomplete adequate accurate
  bogus similar whitespace overkill stupid silly tricky ugly messy funny weird odd strange dumb lame awful great nice
  better best worse worst easier harder simpler safer newer older rare standard constant
  poor robust solid tough huge tiny extra spare legacy corrupt unsure certain sure alone
  apart back down away around already anyway indeed instead maybe perhaps rather quite
  falsch richtig korrekt leer sicher unsicher schwach stark kurz lang neu alt geheim (?:un)?bekannt weg optional
  requis faux vide bon mauvais faible fort court (?:in)?valide secreta segura insegura nueva nova corta curta larga longa
  fraca forte fuerte mala vazia vuota debole breve richiesta nuova verplicht vereist onjuist juist fout verkeerd leeg
  verlopen zwak sterk`)}$`,
  'i',
)

/** Finds the secrets that sentences state. Each noun is judged by a bounded stretch of the text around it. */
export function findInProse(text: string): Span[] {
  return findAtMatches(text, NOUN, (noun) => {
    const kind = KINDS[noun.slice(1).findIndex(Boolean)] as Kind
    const before = lineBefore(text, noun.index)
    if (OTHER_SENSE.test(before.slice(-24))) return undefined
    const after = text.slice(noun.index, noun.index + SAMPLE_LENGTH).split(/(?<![:\s])\r?\n/, 1)[0] ?? ''
    const span = kind === 'password' || MIXTURE.test(after) ? valueAfter(text, noun, kind, before) : undefined
    return span ?? (kind === 'password' || MIXTURE.test(before) ? valueBefore(text, noun, kind, before) : undefined)
  })
}

function valueAfter(text: string, noun: RegExpExecArray, kind: Kind, before: string): Span | undefined {
  const end = noun.index + noun[0].length
  const account = (kind === 'password' || kind === 'login') && matchAt(ACCOUNT, text, end)
  // After "the password is", the first word is the password itself.
  if (account && (kind === 'login' || account[0].includes(' are ')))
    return readValue(text, end + account[0].length, 'password', false)
  const label =
    (noun[0].includes(' ') || !secrecyOf(noun[0]) || text.slice(end, end + 2).includes('*')) &&
    matchAt(LABEL, text, end)
  if (label) return kind === 'short' ? undefined : readValue(text, end + label[0].length, kind, true)
  for (const { link, isStated } of LINKS) {
    const joint = matchAt(link, text, end)?.[0]
    if (joint === undefined) continue
    const isTold =
      isStated || (joint === ' to ' && AFTER_SET.test(before)) || (joint === ' ' && AFTER_USER.test(before))
    const span = readValue(text, end + joint.length, kind, isTold)
    if (span) return span
  }
  const [stretch = '', word = ''] = (kind !== 'short' && matchAt(LATER_WORD, text, end)) || []
  const isFound = looksRandom(word) && isMixed(word, kind, true)
  return isFound ? { start: end + stretch.length - word.length, end: end + stretch.length } : undefined
}

function valueBefore(text: string, noun: RegExpExecArray, kind: Kind, before: string): Span | undefined {
  const link = matchAt(CLAUSE_END, text, noun.index + noun[0].length) && VALUE_FIRST.exec(before)
  const word = link && LAST_WORD.exec(before.slice(0, link.index))
  if (!word) return undefined
  const [whole, quote = '', value = ''] = word
  const start = noun.index - before.length + word.index + whole.indexOf(quote + value) + quote.length
  const isUsed = /\b(?:use|enter|type|try)$/i.test(before.slice(0, word.index))
  const isWord = kind === 'password' && (isUsed || /["'“«„]/.test(quote)) && isChosenWord(value)
  return isWord || isMixed(value, kind, false) ? { start, end: start + value.length } : undefined
}

function readValue(text: string, at: number, kind: Kind, isStated: boolean): Span | undefined {
  const mayBeWords = isStated && kind === 'password'
  const [, quote, quoted] = matchAt(QUOTED, text, at) ?? []
  if (quote && quoted) {
    const start = at + quote.length
    const isWords =
      mayBeWords && (quoted.includes(' ') ? isSecret(quoted, 'sure') && !TECHNICAL.test(quoted) : isChosenWord(quoted))
    return isWords || isMixed(quoted, kind, isStated) ? { start, end: start + quoted.length } : undefined
  }
  const bare = matchAt(BARE, text, at)?.[0] ?? ''
  if (isMixed(bare.replace(/^([A-Z]?[a-z]+)!$/, '$1'), kind, isStated)) return { start: at, end: at + bare.length }
  if (!mayBeWords) return undefined
  for (const words of [matchAt(PHRASE, text, at)?.[0], bare]) {
    if (words && matchAt(CLAUSE_END, text, at + words.length) && isChosenWord(words.replace(/!$/, '')))
      return { start: at, end: at + words.length }
  }
  return undefined
}

/** Whether a value mixes letters, digits and signs enough to be a secret of this kind. */
function isMixed(value: string, kind: Kind, isStated: boolean): boolean {
  if (/^\d+$/.test(value))
    return kind === 'pin' ? value.length >= 4 : kind === 'password' && value.length >= (isStated ? 4 : 6)
  if (kind === 'pin' || value.length < (isStated ? 4 : 6) || /\s/.test(value)) return false
  const sample = value.slice(0, SAMPLE_LENGTH)
  if (TECHNICAL.test(sample) || ALGORITHM.test(sample) || !isSecret(value, 'sure')) return false
  if (kind === 'key') return isSecret(value, 'possible')
  if (looksRandom(value)) return isStated || kind === 'password' || kind === 'token'
  const hasMix = /[A-Za-zÀ-ɏЀ-ӿ]/.test(sample) && /[\d!@#$%^&]|[^*]\*[^*]/.test(sample)
  return hasMix && (kind === 'password' || (isStated && kind !== 'login' && value.length >= 6))
}

/** Whether plain words are a password, and not something said about one. */
function isChosenWord(value: string): boolean {
  if (!/^[A-Za-z][A-Za-z _.-]{3,127}$/.test(value) || TECHNICAL.test(value) || !isSecret(value, 'sure')) return false
  // A name such as `dbPassword` stands for a password.
  if (/[a-z][A-Z]|[_.]/.test(value)) return !secrecyOf(value) && !/^[a-z]+[A-Z.]/.test(value)
  const words = value.split(/[ -]/)
  const allowed = words.length > (value.includes(' ') ? 3 : 2) ? 1 : 0
  return (
    !words.some((word) => FUNCTION_WORD.test(word)) && words.filter((word) => PREDICATE.test(word)).length <= allowed
  )
}
