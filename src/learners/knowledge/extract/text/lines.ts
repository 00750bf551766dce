import { HOLD_OPENING, NOTE_OPENING } from '../../../../events/own-words.js'
import type { Range } from './phrase.js'

/** One line of a source. `fenced` lines are code; `foreign` ones are not the writer's own words. */
export interface Line extends Range {
  text: string
  origin: 'prose' | 'fenced' | 'foreign'
}

/** Text copied from a web page or a word processor has these after its list marks. */
const FIXED_SPACE = /[\u00a0\u2007\u202f]/g
const FENCE = /^\s{0,12}(`{3,9}(?!.{0,400}```)|~{3,9})/
/** Hosts wrap what they inject in tags with compound names; people paste into `<log>` and the like. */
export const INJECTED_TAG =
  /^\s{0,12}<([a-z]{1,20}[-_][\w-]{1,40}|hardwon|logs?|output|stdout|stderr|error|code|pre|diff|file)[ >]/
/** An instruction file's tags are its author's, save this one. */
export const OWN_TAG = /^<(hardwon)>/
const LONE_TAG = /^\s{0,12}<\/?[\w-]{1,40}(?: [^<>]{0,200})?>$/
const EXPORTED_BLOCK = /^<!--.{0,20}\bhardwon\b.{0,200}-->/i

/** The text that closes the stretch which this line opens, if it opens one. */
function closerOf(text: string, index: number, wrapper: RegExp): string | RegExp | undefined {
  if (index === 0 && text === '---') return /^---$/
  if (EXPORTED_BLOCK.test(text)) return EXPORTED_BLOCK
  if (text.trimStart().startsWith('<!--')) return '-->'
  const tag = wrapper.exec(text)?.[1]
  return tag && !text.endsWith('/>') ? `</${tag}>` : undefined
}

function closes(text: string, closer: string | RegExp): boolean {
  return typeof closer === 'string' ? text.includes(closer) : closer.test(text)
}

/** Splits text into lines, marking code fences, front matter, comments, what a `wrapper` tag holds and Hardwon's own words. */
export function linesOf(text: string, wrapper: RegExp): Line[] {
  const lines: Line[] = []
  let fence: string | undefined
  let closer: string | RegExp | undefined
  let next = text.startsWith('\ufeff') ? 1 : 0
  for (const raw of text.slice(next).replace(FIXED_SPACE, ' ').split('\n')) {
    const line: Line = { text: raw.trimEnd(), start: next, end: next + raw.trimEnd().length, origin: 'foreign' }
    next += raw.length + 1
    if (closer) {
      if (closes(line.text, closer)) closer = undefined
    } else if (fence) {
      if (line.text.trimStart().startsWith(fence)) fence = undefined
      else line.origin = 'fenced'
    } else {
      fence = FENCE.exec(line.text)?.[1]
      closer = closerOf(line.text, lines.length, wrapper)
      const advice = raw.includes(HOLD_OPENING) || raw.includes(NOTE_OPENING)
      if (!fence && !closer && !advice && !LONE_TAG.test(line.text)) line.origin = 'prose'
      if (typeof closer === 'string' && line.text.includes(closer)) closer = undefined
    }
    lines.push(line)
  }
  return lines
}
