import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { Command } from 'commander'
import ts from 'typescript'
import { expect, test } from 'vitest'
import { createProgram } from '../src/cli/main.js'

const FENCE = /^```(\w*)\n([\s\S]*?)^```$/gm
const read = (file) => readFileSync(file, 'utf8')
const manifest = JSON.parse(read('package.json'))

const files = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? [`docs/${name}`] : []))]
const pages = files.map((file) => {
  const text = read(file)
  const blocks = Array.from(text.matchAll(FENCE), ({ 1: language, 2: code, index }) => {
    return { file, language, code, line: text.slice(0, index).split('\n').length + 1 }
  })
  return { file, blocks, prose: text.replace(FENCE, '') }
})
const blocks = pages.flatMap((page) => page.blocks)

/** Each line of a shell block, and each span of code in the prose. */
const commandLines = pages.flatMap(({ file, blocks, prose }) =>
  [
    ...blocks
      .filter(({ language }) => ['sh', 'console', ''].includes(language))
      .flatMap(({ code }) => code.replaceAll('\\\n', ' ').split('\n')),
    ...Array.from(prose.matchAll(/`([^`]+)`/g), ([, code]) => code.replaceAll('\n', ' ')),
  ].map((line) => ({ file, line: line.replace(/(?:^| )#.*/, '') })),
)

function compile(examples: Map<string, { code: string }>) {
  const paths = Object.fromEntries(
    Object.entries(manifest.exports).flatMap(([name, { types }]) =>
      types ? [[`hardwon${name.slice(1)}`, [resolve(types.replace('dist', 'src').replace('.d.ts', '.ts'))]]] : [],
    ),
  )
  // The SDK passes on its core's exports, and only the core is installed.
  paths['@openai/agents'] = [resolve('node_modules/@openai/agents-core/dist/index.d.ts')]
  const { options: own } = ts.parseJsonConfigFileContent(JSON.parse(read('tsconfig.json')), ts.sys, '.')
  const options = { ...own, paths, rootDir: undefined, declaration: false, noEmit: true }
  const host = ts.createCompilerHost(options)
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseNone
  host.readFile = (file) => examples.get(file)?.code ?? ts.sys.readFile(file)
  const roots = [resolve('test/types/docs.ts'), ...examples.keys()]
  const program = ts.createProgram(roots, options, host)
  const sources = roots.map((file) => program.getSourceFile(file))
  return sources.flatMap((source) => [
    ...program.getSyntacticDiagnostics(source),
    ...program.getSemanticDiagnostics(source),
  ])
}

test('every example compiles against the public entry points', () => {
  expect(blocks.filter(({ language }) => /^(?:m?js|javascript|typescript)$/.test(language))).toEqual([])
  const wrong = { file: 'wrong', line: 1, code: 'await memory.recall(7)' }
  const examples = new Map(
    [...blocks.filter(({ language }) => language === 'ts'), wrong].map((block, n) => [
      resolve(`docs/example-${n}.mts`).replaceAll('\\', '/'),
      block,
    ]),
  )
  const faults = compile(examples).map(({ file: source, start, messageText }) => {
    const { file, line } = examples.get(source.fileName) ?? { file: source.fileName, line: 1 }
    const at = line + source.getLineAndCharacterOfPosition(start).line
    return `${file}:${at}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`
  })
  expect(examples.size).toBeGreaterThan(10)
  expect(faults).toEqual([expect.stringMatching(/^wrong:1: Argument of type 'number'/)])
})

test('every relative link leads to a file, and to a heading if it names one', () => {
  const anchorsOf = (file) =>
    Array.from(read(file).matchAll(/^#+ (.*)/gm), ([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
  const links = pages.flatMap(({ file, prose }) =>
    Array.from(prose.matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]+))?\)/g), ([, path, anchor]) => {
      return { file, target: path ? join(dirname(file), path) : file, anchor }
    }),
  )
  const broken = links.filter(
    ({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)),
  )
  expect(links.length).toBeGreaterThan(50)
  expect(broken).toEqual([])
})

/** The subcommands and flags among some words that the program does not have. Capitals stand for anything. */
function unknownIn(words: string[], program: Command) {
  let command = program
  const unknown = []
  const options = program.createHelp().visibleOptions(program)
  for (let at = 0; at < words.length && words[at] !== '--'; at++) {
    const word = words[at]
    const subcommand = command.commands.find((each) => each.name() === word)
    if (subcommand) {
      command = subcommand
      options.push(...command.options)
    } else if (/^--?[a-z]/.test(word)) {
      const option = options.find(({ long, short }) => [long, short].includes(word.split('=')[0]))
      if (!option) unknown.push(word)
      else if (option.required && !/=|^-/.test(words[at + 1] ?? '')) at++
    } else if (/^[a-z]/.test(word) && command.commands.length > 0 && command.registeredArguments.length === 0) {
      unknown.push(word)
    }
  }
  return unknown
}

test('every command and flag that is shown exists', () => {
  const program = createProgram()
  const uses = commandLines.flatMap(({ file, line }) =>
    Array.from(line.replace(/'[^']*'|"[^"]*"/g, 'TEXT').matchAll(/(?:^|[ (])hardwon ([^|;&>)]+)/g), ([, rest]) => {
      return { file, line, unknown: unknownIn(rest.replace(/[[\]]/g, '').trim().split(/\s+/), program) }
    }),
  )
  expect(unknownIn(['trust', 'shout', '--loud', '--json'], program)).toEqual(['shout', '--loud'])
  expect(uses.length).toBeGreaterThan(50)
  expect(uses.filter(({ unknown }) => unknown.length > 0)).toEqual([])
})

test('every npm script and every program of the repository that is shown exists', () => {
  const missing = commandLines.filter(({ line }) => {
    const [, script] = /^npm run ([\w:-]+)/.exec(line) ?? []
    const [, file] = /\bnode ((?:bench|scripts|examples|lab|test)\/\S+)/.exec(line) ?? []
    return (script && !manifest.scripts[script]) || (file && !existsSync(file))
  })
  expect(missing).toEqual([])
})

test('the table of layers is the one that lint enforces', () => {
  const rowsOf = (text, row, name) =>
    Array.from(text.matchAll(row), ([, cell]) => Array.from(cell.matchAll(name), ([, part]) => part))
  const [table] = /^\| layer [\s\S]*?\n\n/m.exec(read('docs/architecture.md'))
  const enforced = rowsOf(read('scripts/check-imports.mjs'), /^ {2}\[(.*)\],$/gm, /'(\w+)'/g)
  expect(rowsOf(table, /^\| (`[^|]*)/gm, /`(\w+)`/g)).toEqual(enforced)
})
