import { readdirSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Command } from 'commander'
import ts from 'typescript'
import { expect, test } from 'vitest'
import { createProgram } from '../src/cli/main.js'
import { clientOf, startServer } from './support/http.js'

// What the manual shows is promised. A line may be added to a snapshot (`vitest -u`); one that changes or goes may
// break a program.

const snapshot = (lines: string[], name: string) =>
  expect(`${lines.join('\n')}\n`).toMatchFileSnapshot(`surface/${name}.txt`)

/** The words that stand in code anywhere in the users' manual. */
function namesInManual() {
  const pages = readdirSync('docs').filter((name) => /(?<!architecture|reference)\.md$/.test(name))
  const text = ['README.md', ...pages.map((name) => `docs/${name}`)].map((file) => readFileSync(file, 'utf8')).join('')
  return new Set((text.match(/```ts[\s\S]*?```|(?<!`)`[^`\n]+`(?!`)/g) ?? []).join(' ').match(/\w+/g))
}

test('the library keeps the functions, methods and fields that the manual shows', async () => {
  const { exports } = JSON.parse(readFileSync('package.json', 'utf8'))
  const entries = Object.entries(exports).flatMap(([name, { types }]) =>
    types
      ? [{ name: `hardwon${name.slice(1)}`, file: resolve(types.replace('dist', 'src').replace('.d.ts', '.ts')) }]
      : [],
  )
  const { options } = ts.parseJsonConfigFileContent(JSON.parse(readFileSync('tsconfig.json', 'utf8')), ts.sys, '.')
  const program = ts.createProgram(
    entries.map(({ file }) => file),
    options,
  )
  const checker = program.getTypeChecker()
  const isOurs = (symbol?: ts.Symbol) =>
    symbol?.declarations?.some((node) => !node.getSourceFile().fileName.includes('node_modules'))
  const isPrivate = ({ valueDeclaration: node }: ts.Symbol) =>
    node && ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Private
  const written = (type: ts.Type, more = 0) =>
    checker.typeToString(
      type,
      undefined,
      ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope | more,
    )
  // The order of a union depends on what the compiler happened to meet first.
  const text = (type: ts.Type, more = 0) =>
    written(type, more).replace(/(?:(?:"[^"]*"|\w+) \| )+(?:"[^"]*"|\w+)(?![\w<[])/g, (union) =>
      union.split(' | ').sort().join(' | '),
    )

  const shown = namesInManual()
  const described = new Set<ts.Type>()
  const membersOf = (path: string, type: ts.Type): string[] => {
    described.add(type)
    return checker
      .getPropertiesOfType(type)
      .filter((member) => isOurs(member) && !isPrivate(member) && shown.has(member.name))
      .flatMap((member) => {
        const own = checker.getTypeOfSymbol(member)
        const line = `${path}.${member.name}${member.flags & ts.SymbolFlags.Optional ? '?' : ''}: ${text(own)}`
        // Groups of methods, such as `memory.trust`, are public whether or not their type is exported.
        const isGroup = own.isClassOrInterface() && isOurs(own.symbol) && !described.has(own)
        return [line, ...(isGroup ? membersOf(own.symbol.name, own) : [])]
      })
  }
  const lines = entries.flatMap(({ name, file }) =>
    checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file))).flatMap((exported) => {
      const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported
      const path = `${name} ${exported.name}`
      if (!(symbol.flags & ts.SymbolFlags.Type)) return [`${path}: ${text(checker.getTypeOfSymbol(symbol))}`]
      const type = checker.getDeclaredTypeOfSymbol(symbol)
      if (!type.isClassOrInterface()) return [`${path} = ${text(type, ts.TypeFormatFlags.InTypeAlias)}`]
      return [...(symbol.flags & ts.SymbolFlags.Class ? [`${path} (class)`] : []), ...membersOf(path, type)]
    }),
  )
  await snapshot(lines.sort(), 'library')
})

test('the command line keeps its commands and flags', async () => {
  const linesOf = (command: Command, parent = ''): string[] => {
    const path = `${parent}${command.name()}`
    const given = command.registeredArguments.map((argument) => {
      const name = `${argument.name()}${argument.variadic ? '...' : ''}`
      return argument.required ? `<${name}>` : `[${name}]`
    })
    return [
      [path, ...given].join(' '),
      ...command.options.map(({ flags, argChoices }) => [path, flags, ...(argChoices ?? [])].join(' ')),
      ...command.commands.flatMap((child) => linesOf(child, `${path} `)),
    ]
  }
  await snapshot(linesOf(createProgram()).sort(), 'commands')
})

test('the server keeps its routes, their roles and their fields', async () => {
  const { paths, components } = await clientOf((await startServer()).url, undefined).get('/openapi.json')
  const shape = (schema): string => {
    const { $ref, properties, required = [], items, type = 'any' } = schema
    const parts = schema.anyOf ?? schema.oneOf ?? schema.allOf
    if ($ref) return $ref.split('/').at(-1)
    if (parts) return `(${parts.map(shape).join(schema.allOf ? ' & ' : ' | ')})`
    if (schema.enum) return schema.enum.join('|')
    const fields = Object.entries(properties ?? {}).map(
      ([name, each]) => `${name}${required.includes(name) ? '' : '?'}: ${shape(each)}`,
    )
    return `${items ? `${shape(items)}[]` : properties ? `{ ${fields.join(', ')} }` : type}${properties && type.includes('null') ? '|null' : ''}`
  }
  const bodyOf = ({ content = {} } = {}) =>
    Object.entries(content).map(([type, { schema }]) => (type === 'application/json' ? shape(schema) : type))
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(
      ([method, { 'x-role': role = 'anyone', parameters = [], requestBody, responses }]) =>
        [
          `for ${role}`,
          ...parameters
            .filter(({ name }) => name !== 'scope' && name !== 'home')
            .map(({ name, required, schema }) => `with ${name}${required ? '' : '?'}: ${shape(schema)}`),
          ...bodyOf(requestBody).map((body) => `takes ${body}`),
          ...bodyOf(responses[200]).map((body) => `gives ${body}`),
        ].map((line) => `${path} ${method.toUpperCase()} ${line}`),
    ),
  )
  const schemas = Object.entries(components.schemas).map(([name, schema]) => `${name} = ${shape(schema)}`)
  await snapshot([...routes.sort(), ...schemas.sort()], 'routes')
})
