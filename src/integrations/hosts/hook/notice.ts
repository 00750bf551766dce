import type { CorrectionView } from '../../../learners/enforcement/corrections/list.js'
import type { HookResponse, Host } from '../host.js'
import { markOnce } from './marks.js'

const MAX_QUOTE_CHARS = 80
const MAX_QUOTES = 3

/**
 * The fields of an answer that show the person one line on the corrections that are new to them. The model is not shown
 * it, since keeping a rule is for the person to decide.
 */
export function noticeFields(
  { noticeWithHold, warning }: Host,
  response: HookResponse | undefined,
  corrections: readonly CorrectionView[],
): object | undefined {
  if (noticeWithHold) {
    const notice = response?.kind === 'hold' && noticeOnce(corrections)
    return notice ? noticeWithHold(response, notice) : undefined
  }
  const notice = noticeOnce(corrections)
  return notice === undefined ? undefined : (warning?.(notice) ?? { systemMessage: notice })
}

function noticeOnce(corrections: readonly CorrectionView[]): string | undefined {
  const untold = corrections.filter(({ session, id }) => markOnce(`${session} ${id}`))
  if (untold.length === 0) return undefined
  const quotes = untold.slice(0, MAX_QUOTES).map(({ text }) => `"${shortened(text)}"`)
  const more = untold.length > MAX_QUOTES ? ` and ${untold.length - MAX_QUOTES} more` : ''
  const keep = `To keep ${untold.length > 1 ? 'them' : 'it'}: hardwon review promote ${untold.map(({ id }) => id).join(' ')}`
  return `Hardwon will enforce ${quotes.join(', ')}${more} for this session. ${keep}`
}

function shortened(text: string): string {
  const line = [...text.replace(/[\s\p{C}]+/gu, ' ').trim()]
  return line.length > MAX_QUOTE_CHARS ? `${line.slice(0, MAX_QUOTE_CHARS - 1).join('')}…` : line.join('')
}
