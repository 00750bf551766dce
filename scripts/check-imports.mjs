// Fails if an import in src/ points against the layers of docs/architecture.md, or closes a cycle.
import { readdirSync, readFileSync } from 'node:fs'
import { posix, resolve, sep } from 'node:path'
import ts from 'typescript'

/** From the top. A part may import those in later rows, and none in its own. */
const LAYERS = [
  ['index', 'cli'],
  ['server', 'hosts', 'measure'],
  ['mcp'],
  ['adapters', 'gateway', 'transcripts'],
  ['open'],
  ['remote'],
  ['memory'],
  ['overview', 'spooled', 'upkeep'],
  ['failures', 'knowledge', 'reflexes'],
  ['governance'],
  ['store'],
  ['calls', 'models'],
  ['ledger'],
  ['text'],
  ['optional'],
  ['errors', 'version'],
]
/** Packages that only these parts may use, so that storage SQL stays in one place. */
const CONFINED = { kysely: ['store'], 'better-sqlite3': ['store', 'gateway'], pg: ['store', 'gateway'] }

const root = resolve(process.argv[2] ?? 'src')
const files = readdirSync(root, { recursive: true })
  .map((file) => file.replaceAll(sep, '/'))
  .filter((file) => /(?<!\.test)\.ts$/.test(file))
const imports = new Map(files.map((file) => [file, importsOf(file)]))
const faults = [...files.flatMap(layerFaults), ...cycles()]
for (const fault of faults) console.error(fault)
if (faults.length > 0) process.exit(1)
console.log(`The imports of ${files.length} files point one way.`)

/** `loads` is false for an import that costs nothing when its file is loaded: of types, or with `import()`. */
function importsOf(file) {
  const text = readFileSync(resolve(root, file), 'utf8')
  const loaded = ts
    .createSourceFile(file, text, ts.ScriptTarget.Latest)
    .statements.filter((node) => node.moduleSpecifier && !node.isTypeOnly && !node.importClause?.isTypeOnly)
    .map((node) => node.moduleSpecifier.text)
  return ts.preProcessFile(text).importedFiles.map(({ fileName }) => ({
    own: fileName.startsWith('.'),
    target: fileName.startsWith('.') ? posix.join(file, '..', fileName).replace(/\.js$/, '.ts') : fileName,
    loads: loaded.includes(fileName),
  }))
}

function partOf(file) {
  return file.split(/[/.]/)[0]
}

function layerFaults(file) {
  const rowOf = (part) => LAYERS.findIndex((row) => row.includes(part))
  const part = partOf(file)
  if (rowOf(part) < 0) return [`${file}: ${part} has no place in the layers.`]
  return imports.get(file).flatMap(({ own, target }) => {
    const isAllowed = own
      ? partOf(target) === part || rowOf(partOf(target)) > rowOf(part)
      : (CONFINED[target]?.includes(part) ?? true)
    return isAllowed ? [] : [`${file} may not import ${target}.`]
  })
}

function cycles() {
  const found = []
  const done = new Set()
  const visit = (file, path) => {
    if (path.includes(file)) found.push(`A cycle: ${[...path.slice(path.indexOf(file)), file].join(' → ')}.`)
    if (path.includes(file) || done.has(file)) return
    for (const { own, target, loads } of imports.get(file) ?? []) if (own && loads) visit(target, [...path, file])
    done.add(file)
  }
  for (const file of files) visit(file, [])
  return found
}
