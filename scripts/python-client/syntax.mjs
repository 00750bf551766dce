// Python's names, docstrings and layout.

const LINE_WIDTH = 120
const KEYWORDS = new Set(
  `and as assert async await break class continue def del elif else except finally for from global if import in is
  lambda nonlocal not or pass raise return self try while with yield`.split(/\s+/),
)

/** `exitCode` becomes `exit_code`, and `class` becomes `class_`. The client's `wire_name` reverses this. */
export function snakeCase(name) {
  if (!/^[a-z][A-Za-z\d]*$/.test(name)) throw new Error(`The Python client needs camelCase names, unlike "${name}".`)
  const snake = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)
  return KEYWORDS.has(snake) ? `${snake}_` : snake
}

export function pascalCase(name) {
  return name.replace(/(?:^|\.)(\w)/g, (_, letter) => letter.toUpperCase())
}

export function indent(lines) {
  return lines.map((line) => line && `    ${line}`)
}

/** A list in brackets: on one line if that fits at this `depth` of indentation, and otherwise an item a line. */
export function bracketed(open, items, close, depth) {
  const line = open + items.join(', ') + close
  return line.length + 4 * depth <= LINE_WIDTH ? [line] : [open, ...indent(items.map((item) => `${item},`)), close]
}

/** A docstring in Google's style, with a section under `heading` for the fields that have a description. */
export function docstring(text, heading, fields, depth) {
  const width = LINE_WIDTH - 4 * depth
  const entries = fields
    .filter(({ description }) => description)
    .flatMap(({ name, description }) => {
      const [first, ...rest] = wrap(`${name}: ${escaped(description)}`, width - 8)
      return [first, ...indent(rest)]
    })
  const whole = `"""${escaped(text)}"""`
  if (entries.length === 0 && whole.length <= width) return [whole]
  const [summary, ...rest] = escaped(text).split(/(?<=\.) /)
  const paragraphs = [
    wrap(`"""${summary}`, width),
    wrap(rest.join(' '), width),
    entries.length > 0 ? [`${heading}:`, ...indent(entries)] : [],
  ].filter((lines) => lines.length > 0)
  return [...paragraphs.flatMap((lines) => ['', ...lines]).slice(1), '"""']
}

/** The import statements for those of the `candidates` that the code uses. Each is a module and some of its names. */
export function importsFor(code, candidates) {
  // Comments, strings other than f-strings, attributes and the names of fields use nothing.
  const bare = code.replace(/#.*|"""[\s\S]*?"""|f?"[^"\n]*"/g, (text) => /^f"(.*)/.exec(text)?.[1] ?? '')
  const used = new Set(bare.match(/(?<![\w.])\w+(?!\w|: )/g))
  return candidates.flatMap(([module, ...names]) => {
    if (names.length === 0) return used.has(module) ? [`import ${module}`] : []
    const needed = names.filter((name) => used.has(name))
    return needed.length > 0 ? [`from ${module} import ${needed.join(', ')}`] : []
  })
}

function escaped(text) {
  return text.replace(/["\\]/g, '\\$&')
}

function wrap(text, width) {
  return (text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S+`, 'g')) ?? []).map((line) => line.trimEnd())
}
