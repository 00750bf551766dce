// Writes docs/reference.md from the built package's commands and its OpenAPI document. `npm run generate` runs it.
import { writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

/** The page, for a Commander program and an OpenAPI document. */
export function referencePage(program, openApi) {
  const paragraphs = [
    '<!-- Written by `npm run generate`. Change the command or the route, and run that again. -->',
    '# Reference',
    'Add `--help` to a command to see what its flags do. A server describes its routes in full at `GET /openapi.json`.',
    '## Commands',
    `Every command takes ${flagList(program.options.filter(({ long }) => long !== '--version'))}. It exits with 0 ` +
      'on success, 1 if a check or an operation failed, and 2 for bad input.',
    ...sections(program.commands, (command) => command.helpGroup(), commandItems),
    '## Routes',
    // An operation's description says which tokens may call it.
    ...sections(routes(openApi), ({ description = 'No token' }) => description.replace(/\.$/, ''), routeItems),
  ]
  return `${paragraphs.join('\n\n')}\n`
}

/** A heading and a list for each group of entries, in the order in which the groups first appear. */
function sections(entries, headingFor, itemsFor) {
  return [...new Set(entries.map(headingFor))].flatMap((heading) => [
    `### ${heading.replace(/:$/, '')}`,
    entries
      .filter((entry) => headingFor(entry) === heading)
      .flatMap((entry) => itemsFor(entry))
      .join('\n'),
  ])
}

function commandItems(command, parent = 'hardwon') {
  const name = `${parent} ${command.name()}`
  const usage = [name, ...command.registeredArguments.map(argumentText)].join(' ')
  const flags = command.options.length > 0 ? ` ${flagList(command.options)}` : ''
  return [
    `- \`${usage}\`: ${command.description()}.${flags}`,
    ...command.commands.flatMap((subcommand) => commandItems(subcommand, name)),
  ]
}

function argumentText(argument) {
  const text = `${argument.argChoices?.join('|') ?? argument.name().toUpperCase()}${argument.variadic ? '...' : ''}`
  return argument.required ? text : `[${text}]`
}

function flagList(options) {
  return options
    .map(({ long, flags, argChoices }) => {
      const value = argChoices?.join('|') ?? /<(.*)>/.exec(flags)?.[1].toUpperCase()
      return `\`${value ? `${long}=${value}` : long}\``
    })
    .join(', ')
}

function routes({ paths }) {
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, method, path })),
  )
}

function routeItems({ method, path, summary }) {
  return [`- \`${method.toUpperCase()} ${path}\`: ${summary}.`]
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { createProgram } = await import('../dist/cli/main.cjs')
  const { serve } = await import('../dist/server/index.js')
  const server = await serve({ store: ':memory:', port: 0 })
  const openApi = await (await fetch(`${server.url}/openapi.json`)).json()
  await server.close()
  writeFileSync(new URL('../docs/reference.md', import.meta.url), referencePage(createProgram(), openApi))
}
