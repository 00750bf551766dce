import { stemmer } from 'stemmer'

/** Scripts that put no spaces between words: kana, Han, Hangul's syllables, Thai, Lao, Myanmar and Khmer. */
export const UNSPACED =
  '\\u3040-\\u30ff\\u3400-\\u9fff\\uf900-\\ufaff\\uac00-\\ud7af\\u0e00-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff'

/** A word of any other script. */
export const SPACED_WORD = String.raw`(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])+`

const STOP_WORDS = new Set(
  `a about above after again all also am an and any are as at be because been before being below between both but by
  can could d did didn do does doesn doing don down during each for from further had has have having he her here hers
  herself him himself his how i if in into is isn it its itself just ll m me might more most must my myself no nor not
  of off on once only or other our ours out over own re s same shall she should so some such t than that the their
  theirs them themselves then there these they this those through to too under until up us ve very was wasn we were
  what when where which while who whom whose why will with won would you your yours yourself`.split(/\s+/),
)

/** Irregular forms, which the stemmer does not reduce. */
const IRREGULAR = new Map(
  `begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught child:children
  choose:chose,chosen come:came draw:drew,drawn drive:drove,driven eat:ate,eaten fall:fell,fallen feel:felt find:found
  fly:flew,flown forget:forgot,forgotten freeze:froze,frozen get:got,gotten give:gave,given go:went,gone,goes
  grow:grew,grown hear:heard hide:hid,hidden hold:held index:indices keep:kept know:knew,known lead:led lose:lost
  make:made mean:meant meet:met pay:paid person:people run:ran say:said see:saw,seen sell:sold send:sent show:shown
  sleep:slept speak:spoke,spoken spend:spent take:took,taken teach:taught tell:told think:thought throw:threw,thrown
  wear:wore,worn write:wrote,written`
    .split(/\s+/)
    .flatMap((entry) => {
      const [word = '', ...forms] = entry.split(/[:,]/)
      return forms.map((form) => [form, word] as const)
    }),
)

/** A longer word is a hash or a blob, and its prefix is enough to find it. */
const MAX_TERM_CHARS = 40
/** A pasted page is searched by its first terms. */
const MAX_QUERY_TERMS = 64

const ASCII_WORD = /[a-z\d]+/gi
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`)
const ANY_WORD = new RegExp(`[${UNSPACED}]+|${SPACED_WORD}`, 'gu')

/** The terms of a text for the index: stems without stop words, and for unspaced scripts each character and bigram. */
export function indexTerms(text: string): string[] {
  return analyse(text, (characters) => [...characters, ...bigrams(characters)])
}

/** The terms of a query. A single character of an unspaced script counts only if it has no neighbour. */
export function queryTerms(text: string): string[] {
  const terms = analyse(text, (characters) => (characters.length > 1 ? bigrams(characters) : characters))
  return [...new Set(terms)].slice(0, MAX_QUERY_TERMS)
}

function analyse(text: string, split: (characters: string[]) => string[]): string[] {
  const words = tokenise(
    text.replace(/\b([cf])(\+\+|#)/gi, (_all, name, mark) => name + (mark === '#' ? 'sharp' : 'pp')),
  )
  const terms = words.flatMap((word) => (IS_UNSPACED.test(word) ? split([...word]) : stems(word)))
  // A text of stop words alone, such as "to be or not to be", keeps them.
  return terms.length > 0 ? terms : words.map((word) => word.toLowerCase())
}

function tokenise(text: string): string[] {
  // Unicode classes take milliseconds to compile, which a hook need not pay for English.
  if (!/[\u0080-\u2012\u2027-\uffff]/.test(text)) return text.match(ASCII_WORD) ?? []
  const unaccented = text.normalize('NFKD').replace(/[\u0300-\u036f]/g, '')
  return unaccented.normalize('NFC').match(ANY_WORD) ?? []
}

/** `getUser` gives a term for the whole and one for each part. */
function stems(word: string): string[] {
  const parts = word.slice(0, MAX_TERM_CHARS).split(/(?<=[a-z]{2})(?=[A-Z][a-z])/)
  return (parts.length > 1 ? [parts.join(''), ...parts] : parts)
    .map((part) => part.toLowerCase())
    .filter((part) => !STOP_WORDS.has(part))
    .map((part) => stemmer(IRREGULAR.get(part) ?? part))
}

function bigrams(characters: string[]): string[] {
  return characters.slice(1).map((character, at) => characters[at] + character)
}
