// Fails if an import in src/ points against the layers of docs/architecture.md, or closes a cycle. Imports of types count.
import { readdirSync, readFileSync } from 'node:fs'
import { posix, resolve, sep } from 'node:path'
import ts from 'typescript'

/** For each folder, its entries from the top. An entry may import those in later rows, and none in its own. */
const LAYERS = {
  '.': [
    ['index', 'cli'],
    ['server'],
    ['evaluation'],
    ['integrations'],
    ['sql'],
    ['memory'],
    ['learners'],
    ['ledger'],
    ['store', 'calls'],
    ['events'],
  ],
  integrations: [
    ['rules-file'],
    ['hosts'],
    ['skill'],
    ['mcp'],
    ['frameworks', 'instructions', 'transcripts'],
    ['fields'],
  ],
  learners: [['enforcement', 'failures', 'knowledge', 'reflexes']],
}
/** Packages that only these layers may use, so that storage SQL stays in one place. */
const CONFINED = { kysely: ['store'], pg: ['store', 'sql'] }
/** Only the driver may name either SQLite, since the other modules must run on both. */
const DRIVER = { file: 'store/sqlite/driver.ts', names: /['"](?:better-sqlite3|node:sqlite)['"]/ }

const root = resolve(process.argv[2] ?? 'src')
const files = readdirSync(root, { recursive: true })
  .map((file) => file.replaceAll(sep, '/'))
  .filter((file) => /(?<!\.test)\.ts$/.test(file))
const imports = new Map(files.map((file) => [file, readImports(file)]))
const faults = [...files.flatMap(layerFaults), ...driverFaults(), ...cycles()]
for (const fault of faults) console.error(fault)
if (faults.length > 0) process.exit(1)
console.log(`The imports of ${files.length} files point one way.`)

/** The names of packages, and the paths of our own files from the root. */
function readImports(file) {
  const { importedFiles } = ts.preProcessFile(readFileSync(resolve(root, file), 'utf8'))
  return importedFiles.map(({ fileName }) =>
    fileName.startsWith('.') ? posix.join(file, '..', fileName).replace(/\.js$/, '.ts') : fileName,
  )
}

/** The entry of `folder` that holds a file, if the file is in it. */
function entryIn(folder, file) {
  return posix.relative(folder, file).split(/[/.]/)[0] || undefined
}

function layerFaults(file) {
  const misplaced = imports.get(file).filter((name) => CONFINED[name]?.includes(entryIn('.', file)) === false)
  for (const [folder, rows] of Object.entries(LAYERS)) {
    const own = entryIn(folder, file)
    if (!own) continue
    const rowOf = (entry) => rows.findIndex((row) => row.includes(entry))
    if (rowOf(own) < 0) return [`${file}: ${own} has no place in the layers.`]
    for (const target of imports.get(file)) {
      const other = imports.has(target) && entryIn(folder, target)
      if (other && other !== own && rowOf(other) <= rowOf(own)) misplaced.push(target)
    }
  }
  return misplaced.map((target) => `${file} may not import ${target}.`)
}

function driverFaults() {
  return files
    .filter((file) => file !== DRIVER.file && DRIVER.names.test(readFileSync(resolve(root, file), 'utf8')))
    .map((file) => `${file} must reach SQLite through ${DRIVER.file}.`)
}

function cycles() {
  const found = []
  const done = new Set()
  const visit = (file, path) => {
    if (path.includes(file)) found.push(`A cycle: ${[...path.slice(path.indexOf(file)), file].join(' → ')}.`)
    if (path.includes(file) || done.has(file)) return
    for (const target of new Set(imports.get(file))) visit(target, [...path, file])
    done.add(file)
  }
  for (const file of files) visit(file, [])
  return found
}
