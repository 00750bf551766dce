import { resolve } from 'node:path'
import type { Command } from 'commander'
import { InputError } from '../../events/errors.js'
import type { Imported } from '../../memory/maintenance/types.js'
import { print, storeLocation, withMemory } from '../context.js'
import { count, plain } from '../output/style.js'

const loadFiles = (): Promise<typeof import('../../memory/maintenance/transfer/files.js')> =>
  import('../../memory/maintenance/transfer/files.js')

export function registerExport(program: Command): void {
  program
    .command('export')
    .description('write the ledger as JSON Lines, to back it up, move it or share it')
    .argument('[file]', 'a file, compressed if it ends in .gz (default: standard output)')
    .action((file: string | undefined, _flags: object, command: Command) =>
      file === undefined || file === '-' ? exportToOutput(command) : exportToFile(command, file),
    )

  program
    .command('import')
    .description("restore your own export into an empty store, or take in someone else's")
    .argument('<file>', 'an export, or - for standard input')
    .option('--source <name>', 'whose export it is; its claims come in under that name, behind the trust gate')
    .action(async (file: string, { source }: { source?: string }, command: Command) => {
      const { readLines } = await loadFiles()
      const imported = await withMemory(command, (memory) => memory.import(readLines(file), { source }))
      await print(command, imported, renderImported)
    })
}

async function exportToOutput(command: Command): Promise<void> {
  const [{ inChunks }, { pipeline }] = await Promise.all([loadFiles(), import('node:stream/promises')])
  await withMemory(command, (memory) => pipeline(inChunks(memory.export()), process.stdout, { end: false }))
}

async function exportToFile(command: Command, file: string): Promise<void> {
  const { exportTarget, writeLines } = await loadFiles()
  const target = await exportTarget(file)
  // A store that is yet to be created cannot be told by its contents.
  if (target === resolve(storeLocation(command))) throw new InputError(`${file} is the store itself.`)
  let trailer = ''
  async function* noteLast(lines: AsyncIterable<string>): AsyncGenerator<string> {
    for await (trailer of lines) yield trailer
  }
  await withMemory(command, (memory) => writeLines(target, noteLast(memory.export())))
  const { events }: { events: number } = JSON.parse(trailer)
  await print(command, { file, events }, () => `Exported ${count(events, 'event')} to ${plain(file)}.`)
}

function renderImported({ source, trusted, scopes, events, known, skipped }: Imported): string {
  const added = `${count(events, 'event')} in ${count(scopes.length, 'scope')}`
  if (source === undefined) {
    if (events === 0)
      return known > 0 ? 'The store already has every event of this export.' : 'The export has no events.'
    return `Restored ${added} as your own history, with its trust, reviews and any tokens.\nSomeone else's export belongs in another store, or behind the gate: --source NAME.`
  }
  const name = plain(source)
  const others = [
    known > 0 && `${count(known, 'was', 'were')} here already`,
    skipped > 0 && `${count(skipped, 'was', 'were')} left out`,
  ]
  const next = trusted
    ? 'That source is trusted, so its calls and examples count now.'
    : `They count for nothing until you run \`hardwon trust admit ${/^[\w.@-]+$/.test(name) ? name : JSON.stringify(name)}\`.`
  const summary = `${[`Imported ${added} from ${name}`, ...others].filter(Boolean).join('; ')}.`
  return events === 0 ? summary : `${summary}\n${next} Its lessons, procedures and facts wait for \`hardwon review\`.`
}
