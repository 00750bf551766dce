const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i
/** Dates, times, amounts and codes are no longer. */
const MAX_CHARS = 40

/**
 * How a value is written, without what it says: `####-##-##` for a date, `A-#` for `ENT-53`. Nothing for free text,
 * whose form tells nothing.
 */
export function formatOf(value: string): string | undefined {
  if (UUID.test(value)) return 'a UUID'
  if (value.length > MAX_CHARS || !/\d/.test(value) || value.split(' ').length > 4) return undefined
  const isDate = /^[\d\s/.:+TZ-]+$/.test(value) && /\d[/.:-]\d/.test(value)
  const digits = (run: string): string => (!isDate ? '#' : run.length <= 2 ? '##' : '#'.repeat(Math.min(run.length, 4)))
  // Of anything but ASCII's punctuation, not one character is kept.
  return value.replace(/(\p{Lu}+(?!\p{L}))|((?:\p{L}|[^ -~])+)|\d+/gu, (run, upper, word) =>
    isDate && !/\d/.test(run) ? run : upper ? 'A' : word ? 'a' : digits(run),
  )
}
