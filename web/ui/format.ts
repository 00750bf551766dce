const NUMBER = new Intl.NumberFormat('en')
const DATE = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium' })
const MOMENT = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'short' })

export function number(amount: number): string {
  return NUMBER.format(amount)
}

/** "1 call", "1,200 calls". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${number(amount)} ${amount === 1 ? noun : plural}`
}

/** "once", "3 times". */
export function times(amount: number): string {
  return amount === 1 ? 'once' : `${number(amount)} times`
}

/** A share that is neither none nor all is never rounded to look so. */
export function percent(part: number, whole = 1): string {
  const share = whole === 0 ? 0 : (100 * part) / whole
  if (share > 0 && share < 1) return '<1%'
  return share > 99 && share < 100 ? '>99%' : `${Math.round(share)}%`
}

export function date(time: string): string {
  return DATE.format(new Date(time))
}

export function moment(time: string): string {
  return MOMENT.format(new Date(time))
}

export function capital(words: string): string {
  return words.charAt(0).toUpperCase() + words.slice(1)
}
