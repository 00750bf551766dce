import { type Command, InvalidArgumentError } from 'commander'
import { InputError } from '../../errors.js'
import type { TrustPolicy } from '../../ledger/control-events.js'
import { print, withMemory } from '../context.js'
import { count, plain } from '../output/style.js'

const views = (): Promise<typeof import('../views/governance.js')> => import('../views/governance.js')

export function registerGovernance(program: Command): void {
  registerTrust(program.command('trust').description('see and change how far each source is trusted'))
  registerCheckpoints(program)
  for (const [name, description, done] of [
    [
      'freeze',
      'stop all learning; answering, retiring and forgetting go on',
      'Frozen. What arrives until `hardwon resume` stays out.',
    ],
    ['resume', 'learn again', 'Learning again.'],
  ] as const) {
    program
      .command(name)
      .description(description)
      .action(async (_flags: object, command: Command) => {
        await withMemory(command, (memory) => memory[name]())
        await print(command, { state: name === 'freeze' ? 'frozen' : 'running' }, () => done)
      })
  }
}

function registerTrust(trust: Command): void {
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

function registerCheckpoints(program: Command): void {
  program
    .command('checkpoint')
    .description('name the present state; `checkpoint list` shows the names')
    .argument('[name]', 'a name, or list', 'list')
    .action(async (name: string, _flags: object, command: Command) => {
      if (name === 'list') {
        return print(
          command,
          await withMemory(command, (memory) => memory.checkpoints()),
          (await views()).renderCheckpoints,
        )
      }
      const made = await withMemory(command, (memory) => memory.checkpoint(name))
      await print(command, made, () => `Made the checkpoint ${plain(made.name)}. \`hardwon rollback\` returns to it.`)
    })

  program
    .command('rollback')
    .description('return to a checkpoint')
    .argument('[name]', "the checkpoint's name or id")
    .option('--preview', 'only show what would change')
    .option('--undo', 'bring back what the latest rollback removed')
    .action(
      async (name: string | undefined, { preview, undo }: { preview?: boolean; undo?: boolean }, command: Command) => {
        if ((name === undefined) !== Boolean(undo))
          throw new InputError('Name a checkpoint, or pass --undo, but not both.')
        const result = await withMemory(command, (memory) =>
          name ? memory.rollback(name, { preview }) : memory.undoRollback({ preview }),
        )
        const { renderRollback } = await views()
        await print(command, result, () => renderRollback(result, Boolean(undo)))
      },
    )
}

function number(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError('It must be a number such as 0.2.')
  return Number(text)
}
