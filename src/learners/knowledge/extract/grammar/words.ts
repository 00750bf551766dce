/** A set from words separated by white space. */
export function setOf(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/))
}

/** A regular expression from a template in which line breaks and the indentation after them are ignored. */
export function pattern(template: TemplateStringsArray, ...parts: (string | RegExp)[]): RegExp {
  const sources = parts.map((part) => `(?:${typeof part === 'string' ? part : part.source})`)
  return new RegExp(String.raw(template, ...sources).replace(/\n */g, ''))
}

/** A space and a word whose capital shows that a sentence begins, where the punctuation leaves that in doubt. */
export const SENTENCE_OPENER = pattern`^ (?:Never|NEVER|Always|ALWAYS|Do|Don|Please|Remember|Avoid|Use|Run|Make|Also|But
  |I|We|You|It|The|This|That|If|When|Before|After|From)\b`

export const DETERMINERS = setOf(
  'the a an this that these those my your our their its his her any all every each some no',
)

export const PREPOSITIONS = setOf(`about across after against along around as at before behind below between by during
  for from in inside into like near of on onto outside over per than through to under until via with within without`)

export const SUBJECTS = setOf(`i you we he she it they there everything nothing everyone nobody someone people things`)

/** Words that open a clause within a clause. */
export const SUBORDINATORS = setOf(`if when whenever unless because since while where which who whose that what whether
  how why once although though so`)

export const AUXILIARIES = setOf(`is are was were am will would can could may might must should shall does did has have
  had cannot isn't aren't wasn't weren't won't wouldn't can't couldn't doesn't don't didn't hasn't haven't shouldn't
  mustn't it's that's there's they're we're you're i'm it'll that'll you'll we'll they'll i'll you'd we've you've i've
  dont doesnt wont cant isnt arent`)

const OTHER_FUNCTION_WORDS = setOf(`and or but not nor then also just only always never first next last finally now here
  please up out off down them me us do be been too very most more even still again instead otherwise both either such
  one step part bit`)

const FUNCTION_WORDS = new Set(
  [DETERMINERS, PREPOSITIONS, SUBJECTS, SUBORDINATORS, AUXILIARIES, OTHER_FUNCTION_WORDS].flatMap((set) => [...set]),
)

/** Whether a word carries grammar rather than a topic. */
export function isFunctionWord(word: string): boolean {
  return FUNCTION_WORDS.has(word)
}

/** One word of a shape; masked code counts as a word. Ranges stand in for `\p{L}`, which is slow to compile. */
export const WORD = /[\w\u00c0-\u1fff\u3040-\ud7ff`"“$@~/.-][\w\u00c0-\u1fff\u3040-\ud7ff`"”'$@~/.=+-]*/g
const NEXT_WORD = new RegExp(WORD)

/** A letter of any script, near enough. */
export const LETTER = /[a-zA-Z\u00c0-\u1fff\u3040-\ud7ff]/

/** The words of a shape, in order. */
export function wordsOf(shape: string): string[] {
  return (shape.match(WORD) ?? []).map(undotted)
}

/** The first few words of a shape, without the cost of finding the rest. */
export function openingWords(shape: string, count: number): string[] {
  const words: string[] = []
  for (let match = NEXT_WORD.exec(shape); match; match = words.length < count ? NEXT_WORD.exec(shape) : null)
    words.push(undotted(match[0]))
  NEXT_WORD.lastIndex = 0
  return words
}

function undotted(word: string): string {
  return word.endsWith('.') ? word.slice(0, -1) : word
}

/** A crude stem, enough to see `diffing`, `diffs` and `diff` as one word. */
function stem(word: string): string {
  return word.replace(/(?<=.{3})(?:ation|ment|ing|ed|es|s)$/, '').replace(/(?<=.{3})e$|(?<=(.))\1$/, '')
}

function topicWords(text: string): string[] {
  const words = text.toLowerCase().match(/[a-z0-9\u00c0-\u1fff\u3040-\ud7ff]+/g) ?? []
  return words.filter((word) => word.length > 1 && !isFunctionWord(word))
}

/** The stems of the words that say what a text is about, code included. */
export function topicOf(text: string): Set<string> {
  return new Set(topicWords(text).map(stem))
}

/** Whether a text is about anything. */
export function hasTopic(text: string): boolean {
  return topicWords(text).length > 0
}

/** How many topic words two texts share. */
export function sharedTopic(a: string, b: string): number {
  const other = topicOf(b)
  return [...topicOf(a)].filter((word) => other.has(word)).length
}
