// V8 pays for every function at the top of a script, even one that never runs, and a module's own statements may load
// a package. This moves the modules of each group into one function, which runs when any of its names is first used.
// Like `deferConstants`, it relies on esbuild giving no inner variable the name of an outer one.
import { parse } from 'acorn'
import { full, simple } from 'acorn-walk'
import { applyEdits } from './edits.mjs'

/** Takes a bundle in which a comment opens each module. `groups` maps each module's path to its group, if any. */
export function encloseGroups(code, groups) {
  const comments = []
  const program = parse(code, { ecmaVersion: 'latest', onComment: comments })
  const openings = comments.filter(({ value }) => groups.has(value.trim()))
  const placed = program.body.map((statement) => {
    const module = openings.findLast(({ start }) => start < statement.start)?.value.trim()
    return { statement, group: groups.get(module) }
  })
  const homes = new Map(placed.flatMap(({ statement, group }) => namesOf(statement).map((name) => [name, group])))
  const bodies = new Map([undefined, ...groups.values()].map((group) => [group, { texts: [], exported: new Set() }]))
  for (const { statement, group } of placed) {
    const isElsewhere = (name) => homes.get(name) !== undefined && homes.get(name) !== group
    const edits = []
    const edit = (start, end, text) => edits.push([start - statement.start, end - statement.start, text])
    full(
      statement,
      ({ shorthand, key, start }) => shorthand && isElsewhere(key.name) && edit(start, start, `${key.name}: `),
    )
    simple(statement, {
      Identifier({ name, start, end }) {
        if (!isElsewhere(name)) return
        bodies.get(homes.get(name)).exported.add(name)
        edit(start, end, `(${homes.get(name)} ?? load$${homes.get(name)}()).${name}`)
      },
    })
    bodies.get(group).texts.push(applyEdits(code.slice(statement.start, statement.end), edits))
  }
  return [...bodies]
    .toReversed()
    .map(([group, body]) => (group ? loaderOf(group, body) : body.texts.join('\n')))
    .join('\n')
}

/** The names are there before the statements run, since those may reach a group that reaches back. */
function loaderOf(group, { texts, exported }) {
  const getters = [...exported].map((name) => `get ${name}() { return ${name} }`)
  return `var ${group}; function load$${group}() { ${group} = { ${getters} };\n${texts.join('\n')}\nreturn ${group} }`
}

function namesOf({ type, id, declarations = [] }) {
  return type === 'FunctionDeclaration' ? [id.name] : declarations.flatMap((each) => each.id.name ?? [])
}
