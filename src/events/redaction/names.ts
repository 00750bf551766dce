/**
 * How much a name says about its value. Under a `sure` name any literal is a secret; under a `likely` one (`token`),
 * any that is not a plain word; under a `possible` one (`key`), only what looks generated; under a `numeric`
 * one (`pin`), a code of digits.
 */
export type Secrecy = 'sure' | 'likely' | 'possible' | 'numeric'

/** Every name of a secret contains one of these. */
export const NAME_STEMS =
  'pass pw psw psk secret tok key auth cred cookie _pat pin otp kennwort senha contrasen wachtwoord'.split(' ')

export const NAME_STEM = new RegExp(NAME_STEMS.join('|'), 'i')
/** Only the end of a name counts, so only this much of it is read. */
export const MAX_NAME_LENGTH = 64
/** Enough of a value to judge it. Reading more for every name would make hostile text slow. */
export const SAMPLE_LENGTH = 160

/** Endings that leave a name's meaning alone: `API_KEY_2`, `SECRET_KEY_BASE`, `DB_PASSWORD_PROD`. */
export const VARIANT =
  /(?:_?\d{1,3}|_(?:base|base64|b64|hex|value|data|string|confirm(?:ation)?|prod(?:uction)?|staging|dev|test|live|old|new))$/
export const SWITCH =
  /(?:^|_)(?:no|has|is|use|with|without|ask|show|skip|require|requires|needs?|allow|prompt|using)_[a-z]+$|nopasswd$/
export const COUNTED_TOKEN =
  /(?:^|_)(?:page|next|continuation|pagination|sync|cancel|cancellation|max|min|num|per|first|last|start|end|stop|eos|bos|pad|unk|sep|cls|mask|unexpected|expected|design|progress)_?token$/
export const STRUCTURAL_KEY =
  /(?:^|_)(?:primary|foreign|unique|sort|partition|hash|range|cache|index|public|pub|idempotency|object|s3|row|group|order|lookup|issue|project|trailer|metadata)_?key$/
export const SURE =
  /(?:passw(?:or[dt]|d)?|pass_?phrase|passcode|secret|(?:^|_)(?:pwd|pswd?|pword|psk)|[a-z\d]_pw|kennwort|(?:^|_)senha|contrasena|wachtwoord|mot_?de_?passe|(?:db|pg|sql|ssh|smtp|mail|ftp|redis|user|admin|root|proxy|store|key|bind)_?(?:pass|pwd?)|[a-z\d]_?token|(?:api|access|secret|private|signing|encryption|master|license|account|subscription|auth|client|app)_?key|(?:^|_)authorization|(?:cli|basic|^npm_config)_+auth|^_auth)$/
export const SURE_IN_ENVIRONMENT = /(?:^token|^pw|_key|_pass)$/
export const LIKELY =
  /(?:^|_)(?:token|auth|credentials?|creds|cookies?|pass|pw)$|_(?:pat|tok)$|(?:api_?keys|secrets|passwords)$/
export const POSSIBLE = /(?:(?:^|_)keys?|tokens)$/
export const NUMERIC = /(?:^|_)(?:pin|t?otp)(?:_?code)?$/

/** How far `name` marks its value as a secret. `inEnvironment` is for `NAME=value`, where more names are sure. */
export function secrecyOf(name: string, inEnvironment = false): Secrecy | undefined {
  const tail = name.slice(-MAX_NAME_LENGTH)
  // Most calls have a `path`, which has the stem `pat`. Their hooks need not compile the patterns below.
  if (tail.endsWith('path') || !NAME_STEM.test(tail)) return undefined
  const words = tail
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[-. ]/g, '_')
    .toLowerCase()
    .replace(VARIANT, '')
  if (SWITCH.test(words) || COUNTED_TOKEN.test(words) || STRUCTURAL_KEY.test(words)) return undefined
  if (SURE.test(words)) return 'sure'
  const isCapitals = !/[a-z]/.test(tail)
  if (inEnvironment && isCapitals && SURE_IN_ENVIRONMENT.test(words)) return 'sure'
  // `PASS` alone is a test runner's verdict.
  if (tail === 'PASS') return undefined
  if (LIKELY.test(words) || (isCapitals && words.endsWith('_key'))) return 'likely'
  if (NUMERIC.test(words)) return 'numeric'
  return POSSIBLE.test(words) ? 'possible' : undefined
}

/** Variables, substitutions, template fields and format verbs: they stand for a secret and are not one. */
export const REFERENCE =
  /\$\(.*|\$?\{\{.*|\$\{[^{}]*\}?|\$env:\w+|\$(?:[A-Z_][A-Z\d_]*|[a-z][a-zA-Z_]*|\d)\b|%\w+%|^![A-Z_]+!$|%(?:\(\w+\))?[svqd]\b|#?\{[a-zA-Z_.]*\}|<[a-zA-Z_ -]+>/gs
export const NON_VALUE =
  /^(?:true|false|null|nil|none|undefined|yes|no|on|off|required|optional|string|\[?redacted\]?|[*x.•…]{3,})$/i
/** A search for a secret, as in `grep 'TOKEN=.*'`. */
export const PATTERN = /^\(?(?:\.[*+]|\\[wSs][*+]|\[\^)/
export const PATH =
  /^(?:~|\.{1,2}|\$\w+|\$\{\w+\})?\/[\w.@ -]*(?:\/[\w.@ -]*)*$|^[A-Za-z]:[\\/]|^[\w./-]+\.(?:pem|key|json|txt|pub|p12|ya?ml)$/
export const HASH_OR_UUID = /^(?:[\da-f]{40}|[\da-f]{64}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i

/** Whether `value`, found under a name of this secrecy, must be redacted. */
export function isSecret(value: string, secrecy: Secrecy): boolean {
  const sample = value.slice(0, SAMPLE_LENGTH)
  if (secrecy === 'numeric') return /^\d{4,8}$/.test(sample)
  if (secrecy === 'possible') return looksGenerated(sample) && !HASH_OR_UUID.test(sample) && !isPath(sample)
  if (NON_VALUE.test(sample) || PATTERN.test(sample) || isPath(sample)) return false
  const literal = sample.replace(REFERENCE, '')
  if (!/[\p{L}\p{N}]/u.test(literal)) return secrecy === 'sure' && literal === sample && sample.trim().length > 3
  if (secrecy === 'sure' || /^[\w.-]+=[^\s;]+(?:;|$)/.test(literal)) return true
  return (
    !/\s/.test(literal) &&
    /[a-z]/i.test(literal) &&
    (literal.length >= 16 || (literal.length >= 6 && /\d|\w:\w/.test(literal)))
  )
}

/** A run of eight or more that switches between letters and digits, or between cases, more often than a name does. */
export function looksRandom(value: string): boolean {
  const runs = value.slice(0, SAMPLE_LENGTH).match(/[A-Za-z\d]{8,}/g) ?? []
  const count = (run: string, pattern: RegExp): number => run.match(pattern)?.length ?? 0
  return runs.some(
    (run) =>
      count(run, /\d(?=[A-Za-z])|[A-Za-z](?=\d)/g) >= 3 || count(run, /[a-z][A-Z]/g) > Math.max(3, run.length / 4),
  )
}

/** A long run that switches between letters and digits as no word or identifier does. */
function looksGenerated(value: string): boolean {
  if (!/^[\w+/=.~-]+$/.test(value)) return false
  return (value.match(/[A-Za-z\d+]{16,}/g) ?? []).some((run) => (run.match(/\d[A-Za-z]|[A-Za-z]\d/g) ?? []).length >= 2)
}

/** Base64 and generated passwords may begin with a slash too. */
function isPath(value: string): boolean {
  if (/^\/[A-Za-z\d]+$/.test(value) && /\d/.test(value) && /[A-Z]/.test(value)) return false
  return PATH.test(value) && !(/^[A-Za-z\d/]{32,}$/.test(value) && /(?:[A-Z][^A-Z]*){8}/.test(value))
}
