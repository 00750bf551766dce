/** The cause and the cure, for bytes that cannot be decoded. Their encoding is never guessed. */
export const NOT_UTF8 =
  'not UTF-8 text: save it as UTF-8 (in Excel, as "CSV UTF-8"; in PowerShell, with -Encoding utf8)'

const utf8 = new TextDecoder('utf-8', { fatal: true })

/** The text without a byte order mark, or undefined if the bytes are not UTF-8. */
export function decode(bytes: Uint8Array): string | undefined {
  try {
    return utf8.decode(bytes)
  } catch {
    return undefined
  }
}
