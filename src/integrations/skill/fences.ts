// Models often wrap their TOML in Markdown's code fences, with a remark before or after.

/** A quote may itself have a fence, and is then one of these. */
const LONG_STRING = /'''.*?'''|""".*?"""/gs
const FENCE = /^ {0,3}(?:`{3,}|~{3,})[ \t]*(\w*)\s*$/

/** The text with all that is outside its TOML blocks made blank, so that lines keep their numbers. */
export function withoutFences(text: string): string {
  const visible = text.replace(LONG_STRING, (string) => string.replace(/[^\n]/g, 'x')).split('\n')
  const languages = visible.map((line) => FENCE.exec(line)?.[1]?.toLowerCase())
  const firstFence = languages.findIndex((language) => language !== undefined)
  if (firstFence < 0) return text
  // Rules above the first fence mean that the opening one was left out.
  let block = visible.slice(0, firstFence).some((line) => line.startsWith('[[rules]]')) ? 'toml' : undefined
  const lines = text.split('\n').map((line, at) => {
    const language = languages[at]
    if (language === undefined) return block === 'toml' ? line : ''
    block = block === undefined || language ? language || 'toml' : undefined
    return ''
  })
  return lines.join('\n')
}
