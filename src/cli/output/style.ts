import { stripVTControlCharacters, styleText } from 'node:util'

type Format = Parameters<typeof styleText>[0]

/** Control characters, and the marks that reorder text. Joiners stay: some scripts and emoji need them. */
const UNPRINTABLE = /[\p{Cc}\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu
export const bold = paint('bold')
export const dim = paint('dim')
export const red = paint('red')
export const green = paint('green')
export const yellow = paint('yellow')

/** Stored text on one line, with nothing in it that a terminal would obey. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/\s+/g, ' ').replace(UNPRINTABLE, '').trim()
}

/** As `plain`, but line by line, keeping indentation. */
export function plainLines(text: string): string[] {
  return stripVTControlCharacters(text)
    .trimEnd()
    .split(/\r\n|[\r\n]/)
    .map((line) => line.replaceAll('\t', '  ').replace(UNPRINTABLE, ''))
}

/** "1 call", "1,200 calls". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount.toLocaleString('en')} ${amount === 1 ? noun : plural}`
}

export function size(bytes: number): string {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`
  return bytes >= 1e6 ? `${(bytes / 1e6).toFixed(1)} MB` : `${Math.ceil(bytes / 1e3)} kB`
}

/** An ISO time to the minute. */
export function time(at: string): string {
  return `${at.slice(0, 10)} ${at.slice(11, 16)}`
}

function paint(format: Format): (text: string) => string {
  return (text) => (text !== '' && usesColour() ? styleText(format, text, { validateStream: false }) : text)
}

function usesColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env
  if (NO_COLOR) return false
  return FORCE_COLOR ? FORCE_COLOR !== '0' : Boolean(process.stdout.isTTY) && TERM !== 'dumb'
}
