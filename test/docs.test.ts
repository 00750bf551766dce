import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { Command } from 'commander'
import ts from 'typescript'
import { beforeAll, describe, expect, test } from 'vitest'
import { referencePage } from '../scripts/reference.mjs'
import { createProgram } from '../src/cli/main.js'
import { startServer } from './support/http.js'

const FENCE = /^```(\w*)\n([\s\S]*?)^```$/gm
const read = (file) => readFileSync(file, 'utf8')
const manifest = JSON.parse(read('package.json'))
const pagesIn = (folder) => readdirSync(folder).flatMap((name) => (name.endsWith('.md') ? [`${folder}/${name}`] : []))

type Page = ReturnType<typeof parsePage>
/** Something that a page shows and the package lacks. `name` is the code, command or flag that is at fault. */
type Fault = { file: string; name: string; message: string }

const manual = ['README.md', 'bench/README.md', 'lab/README.md', 'clients/python/README.md', ...pagesIn('docs')].map(
  (file) => parsePage(file),
)
const released = pagesIn('test/released').map((file) => parsePage(file))
/** Shows that the checks can fail. */
const wrong = parsePage(
  'wrong',
  '```ts\nawait memory.recall(7)\nmemory.shout()\n```\n`hardwon trust shout --loud --json`',
)

let compileFaults: Fault[]
// One program holds every example, because loading the package's types takes most of the time.
beforeAll(() => {
  compileFaults = compileExamples([...manual, ...released, wrong])
})

const faultsIn = (pages: Page[]): Fault[] => [
  ...compileFaults.filter((fault) => pages.some(({ file }) => file === fault.file)),
  ...pages.flatMap(unknownCommands),
]

test('a wrong example, command or flag is found', () => {
  expect(faultsIn([wrong]).map(({ name }) => name)).toEqual(['7', 'shout', 'shout', '--loud'])
})

describe('the manual', () => {
  test('has examples that compile against the public entry points, and commands and flags that exist', () => {
    const languages = manual.flatMap(({ blocks }) => blocks.map(({ language }) => language))
    expect(languages.filter((language) => /^(?:m?js|javascript|typescript)$/.test(language))).toEqual([])
    expect(languages.filter((language) => language === 'ts').length).toBeGreaterThan(10)
    expect(manual.flatMap(hardwonCommands).length).toBeGreaterThan(50)
    expect(faultsIn(manual)).toEqual([])
  })

  test('names only npm scripts and programs that the repository has', () => {
    const missing = manual
      .flatMap(({ commandLines }) => commandLines)
      .filter((line) => {
        const [, script] = /^npm run ([\w:-]+)/.exec(line) ?? []
        const [, file] = /\bnode ((?:bench|scripts|examples|lab|test)\/\S+)/.exec(line) ?? []
        return (script && !manifest.scripts[script]) || (file && !existsSync(file))
      })
    expect(missing).toEqual([])
  })

  test('has relative links that lead to a file, and to a heading if they name one', () => {
    const links = manual.flatMap(({ file, prose }) =>
      Array.from(prose.matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]+))?\)/g), ([, path, anchor]) => {
        return { file, target: path ? join(dirname(file), path) : file, anchor }
      }),
    )
    const broken = links.filter(
      ({ target, anchor }) => !existsSync(target) || (anchor && !readAnchors(target).includes(anchor)),
    )
    expect(links.length).toBeGreaterThan(30)
    expect(broken).toEqual([])
  })

  test('has a reference that is up to date', async () => {
    const openApi = await (await startServer()).owner.get('/openapi.json')
    expect(read('docs/reference.md'), 'Run `npm run generate`.').toBe(referencePage(createProgram(), openApi))
  })
})

describe('what a released manual showed', () => {
  test('still compiles and exists, unless the changelog lists it as removed', () => {
    const removed = removedNames(read('CHANGELOG.md'))
    expect(released.flatMap(({ blocks }) => blocks).length).toBeGreaterThan(30)
    expect(released.flatMap(hardwonCommands).length).toBeGreaterThan(100)
    expect(faultsIn(released).filter(({ name }) => !removed.includes(name))).toEqual([])
  })

  test('is excused only by an entry under "Removed" that opens with its name', () => {
    const changelog = '### Added\n\n- `a`\n\n### Removed\n\n- `--b` is gone. Use `--c`.\n\n## 0.1.0\n\n- `d`\n'
    expect(removedNames(changelog)).toEqual(['--b'])
  })
})

test('every source file that the architecture page names exists', () => {
  const named = Array.from(read('docs/architecture.md').matchAll(/`([\w.-]+\/[\w./-]*)`/g), ([, path]) => path)
  const roots = ['.', 'src', 'src/learners/failures', 'src/integrations']
  expect(named.length).toBeGreaterThan(30)
  expect(
    named.filter(
      (path) => !['dist/', 'plugins/'].includes(path) && !roots.some((root) => existsSync(join(root, path))),
    ),
  ).toEqual([])
})

test('the table of layers is the one that lint enforces', () => {
  const rowsOf = (text, row, name) =>
    Array.from(text.matchAll(row), ([, cell]) => Array.from(cell.matchAll(name), ([, part]) => part))
  const [table] = /^\| layer [\s\S]*?\n\n/m.exec(read('docs/architecture.md'))
  const [topLevel] = /^ {2}'\.': \[[\s\S]*?^ {2}\]/m.exec(read('scripts/check-imports.mjs'))
  const enforced = rowsOf(topLevel, /^ {4}\[(.*)\],$/gm, /'(\w+)'/g)
  expect(rowsOf(table, /^\| (`[^|]*)/gm, /`(\w+)`/g)).toEqual(enforced)
})

function parsePage(file: string, text = read(file)) {
  const blocks = Array.from(text.matchAll(FENCE), ({ 1: language, 2: code, index }) => {
    return { file, language, code, line: text.slice(0, index).split('\n').length + 1 }
  })
  const prose = text.replace(FENCE, '')
  // Each line of a shell block, and each span of code in the prose.
  const commandLines = [
    ...blocks
      .filter(({ language }) => ['sh', 'console', ''].includes(language))
      .flatMap(({ code }) => code.replaceAll('\\\n', ' ').split('\n')),
    ...Array.from(prose.matchAll(/`([^`]+)`/g), ([, code]) => code.replaceAll('\n', ' ')),
  ].map((line) => line.replace(/(?:^| )#.*/, ''))
  return { file, blocks, prose, commandLines }
}

function readAnchors(file: string) {
  return Array.from(read(file).matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  )
}

function removedNames(changelog: string) {
  return changelog
    .split(/^(?=#)/m)
    .filter((section) => section.startsWith('### Removed'))
    .flatMap((section) => Array.from(section.matchAll(/^- `([^`]+)`/gm), ([, name]) => name))
}

function compileExamples(pages: Page[]): Fault[] {
  const examples = new Map(
    pages
      .flatMap(({ blocks }) => blocks.filter(({ language }) => language === 'ts'))
      .map((block, n) => [resolve(`docs/example-${n}.mts`).replaceAll('\\', '/'), block]),
  )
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
  const givens = resolve('test/types/docs.ts')
  const program = ts.createProgram([givens, ...examples.keys()], options, host)
  const diagnose = (source) => [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)]
  expect(diagnose(program.getSourceFile(givens)).map(({ messageText }) => messageText)).toEqual([])
  return [...examples].flatMap(([path, { file, line, code }]) =>
    diagnose(program.getSourceFile(path)).map(({ file: source, start, length, messageText }) => {
      const at = line + source.getLineAndCharacterOfPosition(start).line
      const message = `line ${at}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`
      return { file, name: code.slice(start, start + length), message }
    }),
  )
}

/** The words that follow each `hardwon` on a page. */
function hardwonCommands({ commandLines }: Page) {
  return commandLines.flatMap((line) =>
    Array.from(line.replace(/'[^']*'|"[^"]*"/g, 'TEXT').matchAll(/(?:^|[ (])hardwon ([^|;&>)]+)/g), ([, rest]) =>
      rest.replace(/[[\]]/g, '').trim().split(/\s+/),
    ),
  )
}

function unknownCommands(page: Page): Fault[] {
  const program = createProgram()
  return hardwonCommands(page).flatMap((words) =>
    unknownIn(words, program).map((name) => ({ file: page.file, name, message: `in: hardwon ${words.join(' ')}` })),
  )
}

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
