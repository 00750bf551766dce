// Reads the times in logs. A time with no zone is UTC, so that every machine reads it alike.

/** What hosts write, on a day that every month has, so that it needs no further check. */
const CANONICAL_TIME = /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/
/** Epoch times from 1973 to 5138, in milliseconds. */
const EPOCH_RANGE = { least: 1e11, most: 1e14 }
/** What turns seconds, milliseconds, microseconds and nanoseconds into milliseconds. */
const EPOCH_SCALES = [1e3, 1, 1e-3, 1e-6]
/** A bare number, or one as Windows PowerShell's `ConvertTo-Json` writes it. */
const EPOCH = /^(?:\/Date\()?(\d{9,13}|\d{15,19})(\.\d{1,9})?(?:(?:[+-]\d{4})?\)\/)?$/
/** A smaller number counts steps or seconds of a run, and states no date. A spreadsheet's day numbers are larger. */
const LEAST_DATED_NUMBER = 10_000
const MAX_TIME_CHARS = 60

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec']
const MONTH = `(?<month>${MONTHS.join('|')})[a-z]*\\.?`
const WEEKDAY = '(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?'
const DATES = [
  String.raw`(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)`,
  String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)`,
  String.raw`(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4})`,
  String.raw`(?<first>\d\d?)[-/](?<second>\d\d?)[-/](?<year>\d{4})`,
  String.raw`${WEEKDAY}(?<day>\d\d?)[ -]${MONTH}[ -](?<year>\d{4})`,
  String.raw`${WEEKDAY}${MONTH} (?<day>\d\d?),? (?<year>\d{4})`,
]
const CLOCK = String.raw`(?<hour>\d\d?):?(?<minute>\d\d)(?::?(?<seconds>\d\d)(?:[.,](?<fraction>\d{1,9}))?)?(?:\s?(?<half>[ap])m)?`
const ZONE = String.raw`(?: ?(?:z|utc|gmt))?(?: ?(?<zoneHours>[+-]\d\d)(?::?(?<zoneMinutes>\d\d))?)?`
const SPELLINGS = DATES.map((date) => new RegExp(`^${date}(?:(?:T|,? +)${CLOCK})?${ZONE}$`, 'i'))

/**
 * The time that a field states, in ISO form; undefined if it states none. One that cannot be read comes back as it
 * was written, so that `LogCollector` reports its entry and does not date it now.
 */
export function timeOf(value: unknown): string | undefined {
  if (value == null) return undefined
  if (typeof value === 'string' && CANONICAL_TIME.test(value)) return value
  const text = (typeof value === 'object' ? JSON.stringify(value) : String(value)).slice(0, MAX_TIME_CHARS).trim()
  if (Number(text) >= 0 && Number(text) < LEAST_DATED_NUMBER) return undefined
  return parseTime(text) ?? text
}

/** Why a result of `timeOf` is no time, if it is none. It quotes only digits, since a log may hold secrets. */
export function timeFault(at: string | undefined): string | undefined {
  if (at === undefined || CANONICAL_TIME.test(at) || parseTime(at)) return undefined
  const { first, second } = partsOf(at) ?? {}
  const isAmbiguous = first !== second && Number(first) <= 12 && Number(second) <= 12
  const shown = /^[\d\s./:,+TZ-]+(?:[A-Z]{2,4})?$/i.test(at) ? ` (${at})` : ''
  const cause = isAmbiguous ? 'has the day and the month in an unknown order' : 'cannot be read'
  return `its time${shown} ${cause}: write it as 2026-01-31T09:30:00Z`
}

/** ISO time from any spelling that has one meaning. */
export function parseTime(text: string): string | undefined {
  const epoch = EPOCH.exec(text)
  if (epoch) return epochTime(Number(`${epoch[1]}${epoch[2] ?? ''}`))
  const parts = partsOf(text)
  const date = parts && dateOf(parts)
  if (!parts || !date) return undefined
  const { minute = '00', seconds = '00', fraction = '0', half, zoneHours = '+00', zoneMinutes = '00' } = parts
  const stated = Number(parts.hour ?? 0)
  const hour = half ? (stated % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : stated
  const time = new Date(`${date}T${twoDigits(hour)}:${minute}:${seconds}.${fraction}${zoneHours}:${zoneMinutes}`)
  return time.toJSON() ?? undefined
}

type Parts = Record<string, string | undefined>

function partsOf(text: string): Parts | undefined {
  return SPELLINGS.find((spelling) => spelling.test(text))?.exec(text)?.groups
}

function dateOf({ year, month, day, first, second }: Parts): string | undefined {
  if (first && second) {
    const [least, most] = [Math.min(+first, +second), Math.max(+first, +second)]
    return most > 12 || most === least ? dateOf({ year, month: String(least), day: String(most) }) : undefined
  }
  const monthNumber = MONTHS.indexOf(month?.toLowerCase() ?? '') + 1 || Number(month)
  const date = `${year}-${twoDigits(monthNumber)}-${twoDigits(Number(day))}`
  // `Date` takes the 31st of February for a day in March.
  return new Date(date).toJSON()?.startsWith(date) ? date : undefined
}

function twoDigits(value: number): string {
  return String(value).padStart(2, '0')
}

function epochTime(value: number): string | undefined {
  const time = EPOCH_SCALES.map((scale) => value * scale).find((ms) => ms >= EPOCH_RANGE.least && ms < EPOCH_RANGE.most)
  return time === undefined ? undefined : new Date(time).toISOString()
}
