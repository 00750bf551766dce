// Finds the words that a user asks to have written down: `Add to AGENTS.md that we squash merges`.

import { pattern } from './lexicon.js'
import type { Phrase } from './phrase.js'

/** Where agents keep lasting instructions. Writing to a README or a ticket is an ordinary task. */
const INSTRUCTION_FILE = pattern`(?:(?:the|your|our|my) )?(?:(?:global|project|root) )?(?:@?(?:claude|agents|gemini)(?:\.local)?\.md|\.cursorrules
  |(?<=your )(?:memory|notes|rules|instructions)|(?<=to )memory|(?:project|agent) (?:memory|instructions))(?: file)?`
const SAYING = '(?: (?:saying|to say|so it says|stating))?'
const LATER = 'for (?:next time|the future|future (?:sessions|reference)|later sessions)'
const A_RULE = '(?:an? (?:new )?(?:rule|note|line|reminder|instruction)|guidance)'

/** The words follow it. */
const DICTATES = pattern`(?:\b(?:in|to|into) |\b(?:update|edit|change) )${INSTRUCTION_FILE}${SAYING}(?:,? that |: |,? (?:to )?(?=always |never |not to |don'?t |do not ))
  |\b(?:update|edit|change) ${INSTRUCTION_FILE},? (?:to (?:say|mention|note|state)(?: that)?|so (?:that )?(?=you |we |claude )|(?:and|but|to) make (?:sure|clear)(?: that)?) ?
  |\b${A_RULE} (?:in|to|into) ${INSTRUCTION_FILE} to 
  |\b(?:make a (?:mental )?note|note down|write down|make it a rule)(?: ${LATER})?(?: that |: | to )
  |^(?:please )?(?:remember|note|memori[sz]e)(?:(?: this)? ${LATER}(?: that|[:,]| -)?| this:) |^(?:new|house|golden|hard|ground) rule[:,] `
/** The words are its first group. */
const ENCLOSES = pattern`\b(?:add|put|write|note|record|mention|document|save) (?:that |(?="))(?!(?:in|to|into) )(.{8,300}?) (?:in|to|into) ${INSTRUCTION_FILE}(?: please)?\W*$`
/** The words came before it. */
const POINTS_BACK = pattern`(?:^|[,;—] ?| - )(?:(?:and|so|also|please|pls|now|(?:can|could) you|let'?s),? )*(?:
  (?:add|put|write|save|note|record) (?:this|that|it)(?: rule| down)? (?:in|to|into) ${INSTRUCTION_FILE}
  |(?:remember|memori[sz]e) (?:this|that|it)|(?:write|note) (?:this|that|it) down|make a note of (?:this|that|it)
  |keep (?:this|that) in mind(?= ${LATER}))(?: ${LATER}| going forward| from now on| so you \w+(?: \w+){0,3})?(?:,? please| too)?\W*$`

const ASKS_TO_WRITE =
  /\b(?:add?|put|write|save|note|record|mention|document|update|edit|change|make|remember|memori[sz]e|rule)\b/
const NOT_A_REQUEST = /\b(?:don'?t|do not|never|no need|not to|why|did|remove|delete|says)\b/

/** The words in a sentence that it asks to have written down. */
export function dictatedText(sentence: Phrase): Phrase | undefined {
  const [request, words] = splitRequest(sentence) ?? []
  if (!words?.text.includes(' ') || request === undefined) return undefined
  return ASKS_TO_WRITE.test(request) && !NOT_A_REQUEST.test(request.replace('so it says', '')) ? words : undefined
}

function splitRequest(sentence: Phrase): [request: string, words: Phrase] | undefined {
  const { norm } = sentence
  const opening = DICTATES.exec(norm)
  if (opening) {
    const end = opening.index + opening[0].length
    return [norm.slice(0, end), unquoted(sentence.cut(end))]
  }
  const enclosing = ENCLOSES.exec(norm)
  if (enclosing?.[1]) {
    const at = enclosing.index + enclosing[0].indexOf(enclosing[1])
    return [norm.slice(0, at), unquoted(sentence.cut(at, at + enclosing[1].length))]
  }
  const closing = POINTS_BACK.exec(norm)
  return closing && closing.index > 0 ? [closing[0], sentence.cut(0, closing.index)] : undefined
}

function unquoted(words: Phrase): Phrase {
  return /^["“]x+["”]$/.test(words.norm) ? words.slice(1, words.text.length - 1) : words
}

/** Whether a sentence only asks to keep what was just said: `Remember that for next time.` */
export function dictatesPrevious({ norm }: Phrase): boolean {
  return POINTS_BACK.exec(norm)?.index === 0
}

/** Whether a sentence asks to keep the list that follows it: `Add these to AGENTS.md:` */
export function dictatesList({ norm }: Phrase): boolean {
  const opening = norm.endsWith(':') && DICTATES.exec(`${norm} `)
  return Boolean(opening) && ASKS_TO_WRITE.test(norm) && !NOT_A_REQUEST.test(norm)
}
