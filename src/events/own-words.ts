// Hardwon's advice comes back in results and transcripts. These marks keep it from being learned from.

export const HOLD_OPENING = 'Hardwon held this call:'
export const FINISH_OPENING = 'Hardwon held the end of this turn:'
export const NOTE_OPENING = 'Hardwon note:'
/** In a hold, between "the user" and the words of a correction. */
export const SAID_IN_SESSION = 'said in this session'

/** A host puts its own few words before a hold; further in, the text is output that merely quotes one. */
const HOLD_WITHIN_CHARS = 160
const NOTE_LINE = /Hardwon note:[^\n]{0,3000}?\(hardwon why [\w.-]+\)(?: \(hardwon why [\w.-]+\)){0,20}/g
/** Some hosts send it as if the user had typed it. A user who pastes it may go on in the same line. */
const FINISH_LINE = /Hardwon held the end of this turn:(?:[^\n]*\(hardwon why [\w.-]+\)|[^\n]*)/g
const BLOCK_OPEN = '<hardwon>'
const BLOCK_CLOSE = '</hardwon>'

/** How every piece of advice ends: the command that shows its evidence. */
export function whyHint(id: string): string {
  return `(hardwon why ${id})`
}

/** What is left of a hold whose reason has been erased. */
export function forgottenHold(id: string): string {
  return `${HOLD_OPENING} its reason has been forgotten. ${whyHint(id)}`
}

/** What is stored of a written rule's hold. It quotes nothing, so forgetting the rule's words need not find it. */
export function wordlessHold(id: string): string {
  return `${HOLD_OPENING} it breaks a written rule. ${whyHint(id)}`
}

/** Marks context of several lines, such as a session's opening brief, as Hardwon's own. */
export function ownBlock(text: string): string {
  return `${BLOCK_OPEN}\n${escapeBlockTags(text)}\n${BLOCK_CLOSE}`
}

/** Keeps stored text from closing the `<hardwon>` block around it. */
function escapeBlockTags(text: string): string {
  return text.replace(/<(\/?hardwon)>/g, '[$1]')
}

/** Whether a call's output is a hold, however the host worded the refusal around it. */
export function isOwnHold(output: string): boolean {
  return output.slice(0, HOLD_WITHIN_CHARS + HOLD_OPENING.length).includes(HOLD_OPENING)
}

/** The text without the notes, the reasons for going on and the blocks that Hardwon added to it. */
export function stripOwnMessages(text: string): string {
  if (![NOTE_OPENING, FINISH_OPENING, BLOCK_OPEN].some((mark) => text.includes(mark))) return text
  const [head = '', ...blocks] = text.split(BLOCK_OPEN)
  const outside = blocks.map((block) => {
    const end = block.indexOf(BLOCK_CLOSE)
    return end < 0 ? BLOCK_OPEN + block : block.slice(end + BLOCK_CLOSE.length)
  })
  return (head + outside.join('')).replace(NOTE_LINE, '').replace(FINISH_LINE, '').trim()
}
