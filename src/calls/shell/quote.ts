/** A word as a POSIX shell must be given it, in order to read it back unchanged. */
export function quote(word: string): string {
  return isPlainWord(word) ? word : inSingleQuotes(word)
}

/** The same for text that is quoted even where it need not be. */
export function inSingleQuotes(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`
}

/** Whether a shell reads a word as it is, with no quotes. */
export function isPlainWord(word: string): boolean {
  return /^[\w@%+=:,./-]+$/.test(word)
}
