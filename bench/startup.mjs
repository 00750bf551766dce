// How long the command line takes to start, against Node doing nothing.
import { execFileSync } from 'node:child_process'
import { BIN, duration, inScratchFolder, median, timed } from './support.mjs'

const COMMANDS = [
  { args: ['--help'], target: 'at most 2' },
  { args: ['status'], target: '' },
]

export function run({ quick }) {
  return inScratchFolder(async (home) => {
    const start = (args) => execFileSync(process.execPath, args, { cwd: home, env: { HOME: home } })
    const starts = [['-e', '0'], ...COMMANDS.map(({ args }) => [BIN, ...args])]
    const times = starts.map(() => [])
    for (let round = 0; round < (quick ? 5 : 31); round++) {
      for (const [at, args] of starts.entries()) times[at].push(await timed(() => start(args)))
    }
    const [bare, ...medians] = times.map(median)
    return COMMANDS.map(({ args, target }, at) => ({
      work: `hardwon ${args.join(' ')}`,
      measured: duration(medians[at]),
      against: `node -e 0, ${duration(bare)}`,
      ratio: medians[at] / bare,
      target,
    }))
  })
}
