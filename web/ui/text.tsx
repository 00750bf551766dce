import type { VNode } from 'preact'
import { date, moment } from './format.js'

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes begin with one
const COLOUR_CODES = /\u001b\[[\d;]*m/g
/** Characters that would hide or reorder words. Joiners stay: some scripts and emoji need them. */
const UNSEEN = /(?![\t\n\r]|\u200c|\u200d)[\p{Cc}\p{Cf}]/gu

/** Stored text with its invisible characters spelt out, so that a reviewer sees all that an agent would read. */
export function legible(text: string): string {
  const name = (character: string): string => (character.codePointAt(0) ?? 0).toString(16).toUpperCase()
  return text.replace(COLOUR_CODES, '').replace(UNSEEN, (character) => `‹U+${name(character).padStart(4, '0')}›`)
}

/** Stored text, as it is. Its direction cannot spill into the words around it. */
export function Text({ children }: { children: string }): VNode {
  return <bdi>{legible(children)}</bdi>
}

/** Stored text, with what stands between backticks set as code. */
export function Prose({ children }: { children: string }): VNode {
  const pieces = legible(children).split(/(?<!`)`([^`\n]+)`(?!`)/)
  return <bdi>{pieces.map((piece, at) => (at % 2 === 1 ? <code key={at}>{piece}</code> : piece))}</bdi>
}

/** Text written so that `Prose` sets all of it as one piece of code. */
export function inBackticks(text: string): string {
  return `\`${text.replaceAll('`', "'").replace(/\s+/g, ' ')}\``
}

/** A call or its output. */
export function Code({ children, isQuiet }: { children: string; isQuiet?: boolean }): VNode {
  return <pre class={isQuiet ? 'code quiet' : 'code'}>{legible(children).trimEnd()}</pre>
}

export function Time({ at, isExact }: { at: string; isExact?: boolean }): VNode {
  return (
    <time dateTime={at} title={at}>
      {isExact ? moment(at) : date(at)}
    </time>
  )
}
