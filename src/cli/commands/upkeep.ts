import { resolve } from 'node:path'
import { type Command, InvalidArgumentError, Option } from 'commander'
import { InputError } from '../../events/errors.js'
import type { PruneOptions } from '../../memory/maintenance/types.js'
import { defaultStore } from '../../store/default-location.js'
import { globalsOf, print, withMemory } from '../context.js'
import { count, plain } from '../output/style.js'

const FOREVER = 'forever'

const files = (): Promise<typeof import('../../memory/maintenance/transfer/files.js')> =>
  import('../../memory/maintenance/transfer/files.js')
const views = (): Promise<typeof import('../views/upkeep.js')> => import('../views/upkeep.js')

export function registerUpkeep(program: Command): void {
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
      const { readLines } = await files()
      const imported = await withMemory(command, (memory) => memory.import(readLines(file), { source }))
      await print(command, imported, (await views()).renderImported)
    })

  program
    .command('prune')
    .description('drop old outputs and turns that nothing cites')
    .option('--days <number>', "how old they must be (default: the store's retention)", days)
    .option('--preview', 'only show what would go')
    .addOption(
      new Option('--retain <days>', 'prune nothing now, but set the retention: days, or forever (at first: 30)')
        .argParser((text) => (text === FOREVER ? text : days(text)))
        .conflicts(['days', 'preview']),
    )
    .action(async ({ retain, ...options }: PruneOptions & { retain?: number | typeof FOREVER }, command: Command) => {
      const { renderPruned, renderRetention } = await views()
      if (retain === undefined)
        return print(command, await withMemory(command, (memory) => memory.prune(options)), renderPruned)
      const change = { days: retain === FOREVER ? null : retain }
      await print(command, await withMemory(command, (memory) => memory.retention(change)), renderRetention)
    })

  program
    .command('recover')
    .description('replace a damaged store with what is readable of it, and keep the damaged file')
    .action(async (_flags: object, command: Command) => {
      const { recover } = await import('../recover.js')
      await print(command, await recover(storeOf(command)), (await views()).renderRecovered)
    })
}

async function exportToOutput(command: Command): Promise<void> {
  const [{ inChunks }, { pipeline }] = await Promise.all([files(), import('node:stream/promises')])
  await withMemory(command, (memory) => pipeline(inChunks(memory.export()), process.stdout, { end: false }))
}

async function exportToFile(command: Command, file: string): Promise<void> {
  const { exportTarget, writeLines } = await files()
  const target = await exportTarget(file)
  // A store that is yet to be created cannot be told by its contents.
  if (target === resolve(storeOf(command))) throw new InputError(`${file} is the store itself.`)
  let trailer = ''
  async function* noteLast(lines: AsyncIterable<string>): AsyncGenerator<string> {
    for await (trailer of lines) yield trailer
  }
  await withMemory(command, (memory) => writeLines(target, noteLast(memory.export())))
  const { events }: { events: number } = JSON.parse(trailer)
  await print(command, { file, events }, () => `Exported ${count(events, 'event')} to ${plain(file)}.`)
}

function storeOf(command: Command): string {
  return globalsOf(command).store ?? defaultStore()
}

function days(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number of days.')
  return Number(text)
}
