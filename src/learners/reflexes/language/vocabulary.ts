import { wordSet } from '../../../events/text/word-set.js'

/** Words that say little about the intent. In other languages, such words lose weight by occurring in many intents. */
const FILLERS = wordSet(`a an the i im ive id me my mine myself you your youre yours we us our it its this that
  these those there is am are was were be been being do does did have has had can could would will shall should may
  might must to of for in at with from by as about and or but if so then than just please pls kindly some any
  what whats which how hows want wanna need like know tell let lets get give
  的 了 吗 呢 吧 啊 我 你 请 ครับ ค่ะ`)

const NEGATIONS = wordSet(`not no never dont doesnt didnt cant cannot wont wouldnt shouldnt couldnt mustnt isnt
  arent wasnt werent havent hasnt hadnt aint neither nor without
  nicht kein keine keinen nie niemals pas jamais nunca não nao non niet geen не нет
  不 不要 不想 不用 不是 不能 别 別 没 沒 没有 沒有 ไม่ อย่า 안 않아 마 마세요`)

/** Japanese particles and endings, which the segmenter returns as short runs of hiragana. */
const PARTICLE = /^(?:[ぁ-ゖ]{1,2}|ください)$/
const NEGATIVE_ENDING = /^[ぁ-ゖ]{0,3}(?:ない|せん)で?$/

export function isFiller(word: string): boolean {
  return FILLERS.has(word) || PARTICLE.test(word)
}

export function isNegation(word: string): boolean {
  return NEGATIONS.has(word) || NEGATIVE_ENDING.test(word)
}

/** Requests with these differ in no other word, so nothing else would tell them apart. */
const OPPOSITES = `on/off up/down open/close start/stop add/remove add/delete enable/disable increase/decrease
  raise/lower more/less show/hide buy/sell accept/reject accept/decline approve/reject allow/block pause/resume
  connect/disconnect activate/deactivate upgrade/downgrade upload/download import/export deposit/withdraw login/logout`
  .split(/\s+/)
  .map((pair) => pair.split('/').map(stem))

/** The prefix of a negated term. */
export const NEGATED = '!'

/** The terms that would reverse a request if they replaced this one. */
export function oppositeTerms(term: string): string[] {
  const paired = OPPOSITES.filter((pair) => pair.includes(term)).flatMap((pair) =>
    pair.filter((other) => other !== term),
  )
  return [NEGATED + term, term.startsWith('un') ? term.slice(2) : `un${term}`, ...paired]
}

/** Terms that call off whatever else a request names, as in "cancel the transfer". */
export const UNDOING_TERMS = new Set('undo cancel stop revert reverse abort'.split(' ').map(stem))

/** Strips the commonest English endings, so that "orders", "ordered" and "ordering" match. A stem is never shown. */
export function stem(word: string): string {
  if (word.length < 4 || !/^[a-z]+$/.test(word)) return word
  const singular = word.replace(/ies$/, 'y').replace(/([^sui])s$/, '$1')
  const bare = singular.replace(/ied$/, 'y').replace(/(?<=...)(?:ing|(?<!e)ed)$/, '')
  return bare.length < 4 ? bare : bare.replace(/e$/, '').replace(/([^s])\1$/, '$1')
}
