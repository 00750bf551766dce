import { type Command, InvalidArgumentError } from 'commander'
import type { TrustPolicy } from '../../events/control-events.js'
import { InputError } from '../../events/errors.js'
import { isPinned } from '../../ledger/trust/vector.js'
import { print, withMemory } from '../context.js'
import { count, plain } from '../output/style.js'

const views = (): Promise<typeof import('../views/governance.js')> => import('../views/governance.js')

export function registerTrust(program: Command): void {
  const trust = program.command('trust').description('see and change how far each source is trusted')
  trust
    .command('list', { isDefault: true })
    .description('every source, with its trust')
    .action(async (_flags: object, command: Command) => {
      await print(command, await withMemory(command, (memory) => memory.trust.list()), (await views()).renderSources)
    })

  for (const [name, description] of [
    ['show', "a source's trust, and the evidence for it"],
    ['good', 'report good evidence about a source'],
    ['bad', 'report bad evidence; below the gate, what it taught is withdrawn'],
  ] as const) {
    trust
      .command(name)
      .description(description)
      .argument('<source>')
      .action(async (source: string, _flags: object, command: Command) => {
        if (name !== 'show' && isPinned(source))
          throw new InputError(
            `The source ${source} is always trusted. \`forget\` and \`rollback\` undo what it taught.`,
          )
        const detail = await withMemory(command, async (memory) => {
          if (name !== 'show') await memory.trust.report(source, name)
          return memory.trust.show(source)
        })
        await print(command, detail, (await views()).renderSource)
      })
  }

  trust
    .command('admit')
    .description('compile what a source has said so far, without trusting what it says next')
    .argument('<source>')
    .action(async (source: string, _flags: object, command: Command) => {
      const result = await withMemory(command, (memory) => memory.trust.admit(source))
      await print(command, result, ({ admitted }) => `Admitted ${count(admitted, 'event')} of ${plain(source)}.`)
    })

  trust
    .command('policy')
    .description('show or change how evidence moves trust')
    .option('--alpha <step>', 'how far good evidence moves it', number)
    .option('--beta <step>', 'how far bad evidence moves it', number)
    .option('--threshold <score>', 'the score that admits a source', number)
    .action(async (changes: Partial<TrustPolicy>, command: Command) => {
      const policy = await withMemory(command, (memory) => memory.trust.policy(changes))
      await print(
        command,
        policy,
        ({ alpha, beta, threshold }) => `alpha ${alpha}, beta ${beta}, threshold ${threshold}`,
      )
    })
}

function number(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError('It must be a number such as 0.2.')
  return Number(text)
}
