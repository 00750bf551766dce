// Finds a response that is about one caller's order, address or name, so that it is not given to another.
import { type Reading, read } from './language/read.js'
import { isFiller } from './language/vocabulary.js'

/** A capitalised word that does not open a sentence. */
const NAME = /(?<=[\p{L}\p{N},] )\p{Lu}[\p{L}\p{M}]+/gu

/** A quick test on one example, which spares reading all of an intent's. */
export function mayBeAboutOthers(response: string, text: string): boolean {
  return valuesIn(response).length > 0 || namesIn(text).length > 0
}

/** Whether a response, taught with `texts`, belongs to values that the request does not have. */
export function isAboutOthers(response: string, texts: string[], request: Reading): boolean {
  const [asked, answer] = [wordsOf(request), read(response)]
  const said = wordsOf(answer)
  const isNew = (value: string): boolean => !asked.has(value)
  const values = valuesIn(response).filter(isNew)
  const readings = texts.map(read)
  const repeats = readings.map(wordsOf).some((words, at) => {
    const names = namesIn(texts[at] ?? '').filter((name) => isNew(name) && said.has(name))
    return names.length > 0 || values.some((value) => words.has(value))
  })
  // "It arrives on Tuesday", taught only for order 5531, repeats nothing and is still about that order.
  const common = readings[0]?.entities.filter(({ text }) =>
    readings.every(({ entities }) => entities.some((other) => other.text === text)),
  )
  return repeats || (answer.entities.length > 0 && (common ?? []).some(({ text }) => isNew(comparable(text))))
}

function valuesIn(text: string): string[] {
  const reading = read(text)
  const withDigits = [...wordsOf(reading)].filter((word) => /\d/.test(word))
  return [...reading.entities.map(({ text }) => comparable(text)), ...withDigits, ...namesIn(text)]
}

function namesIn(text: string): string[] {
  return (text.match(NAME) ?? []).map(comparable).filter((word) => !isFiller(word))
}

function wordsOf({ phrase, entities }: Reading): Set<string> {
  return new Set([...phrase.split(' '), ...entities.map(({ text }) => text)].map(comparable))
}

/** Without case, signs and zero cents, so that `$5` meets `5.00`, and `A-991` meets `a991`. */
function comparable(value: string): string {
  return value.toLowerCase().replace(/[.,]00?$|[^\p{L}\p{M}\p{N}]/gu, '')
}
