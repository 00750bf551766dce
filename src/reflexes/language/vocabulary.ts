import { wordSet } from './lazy.js'

// Words are written as `read` leaves them: in lower case, with no apostrophes.

/** They say little about what is wanted. In other languages such words are found by their spread over intents. */
export const fillers = wordSet(`a an the i im ive id me my mine myself you your youre yours we us our it its this that
  these those there is am are was were be been being do does did have has had can could would will shall should may
  might must to of for in at with from by as about and or but if so then than just please pls kindly some any
  what whats which how hows want wanna need like know tell let lets get give
  的 了 吗 呢 吧 啊 我 你 请 は が を に の で と も です ます か ください ครับ ค่ะ`)

export const negations = wordSet(`not no never dont doesnt didnt cant cannot wont wouldnt shouldnt couldnt mustnt isnt
  arent wasnt werent havent hasnt hadnt aint neither nor without
  nicht kein keine keinen nie niemals pas jamais nunca não nao non niet geen не нет
  不 不要 不想 不用 不是 不能 别 別 没 沒 没有 沒有 ない ません せん ไม่ อย่า 안 않아 마세요`)

/** Folds the commonest English endings, so that "orders", "ordered" and "ordering" meet. Only ever compared. */
export function stem(word: string): string {
  if (word.length < 4 || !/^[a-z]+$/.test(word)) return word
  const singular = word.replace(/ies$/, 'y').replace(/([^sui])s$/, '$1')
  const bare = singular.replace(/ied$/, 'y').replace(/(?<=...)(?:ing|(?<!e)ed)$/, '')
  return bare.length < 4 ? bare : bare.replace(/e$/, '').replace(/([^s])\1$/, '$1')
}
