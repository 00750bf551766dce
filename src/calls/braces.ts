/** Each pair of braces multiplies the alternatives. */
const MAX_ALTERNATIVES = 256
const MAX_CHARS = 1000
const INNERMOST_LIST = /(?<![\\$])\{([^{},]*,[^{}]*)\}/

/** The alternatives of a glob or a word: `a.{js,ts}` gives `a.js` and `a.ts`. Past the limits, it stands for itself. */
export function expandBraces(text: string): string[] {
  if (!text.includes('{') || text.length > MAX_CHARS) return [text]
  const expanded = new Set<string>()
  const pending = [text]
  for (let each = pending.shift(); each !== undefined; each = pending.shift()) {
    const list = INNERMOST_LIST.exec(each)
    if (!list) expanded.add(each)
    else {
      const [before, after] = [each.slice(0, list.index), each.slice(list.index + list[0].length)]
      for (const item of (list[1] ?? '').split(',')) pending.push(before + item.trim() + after)
    }
    if (pending.length + expanded.size > MAX_ALTERNATIVES) return [text]
  }
  return [...expanded]
}
