import { InputError } from '../../events/errors.js'
import { detectFormat, findLogs } from './find.js'
import { type LogSource, readLog } from './read.js'
import { mapSeveral } from './several.js'

/** The logs among some paths, oldest first. */
export interface Selection {
  sources: (LogSource & { bytes: number })[]
  /** Files in a given folder that are not logs. */
  ignored: string[]
}

const STDIN = '-'

/** Finds the logs, and refuses a named file of unknown format before anything is learned. */
export async function selectLogs(paths: readonly string[]): Promise<Selection> {
  const selection: Selection = { sources: [], ignored: [] }
  const found = await findLogs(paths.filter((path) => path !== STDIN))
  const formats = await mapSeveral(found, ({ file }) => detectFormat(file))
  for (const [index, { file, bytes, named }] of found.entries()) {
    if (formats[index]) selection.sources.push({ file, bytes })
    // The reader's refusal names the cause.
    else if (named) await readLog({ file }).next()
    else selection.ignored.push(file)
  }
  if (paths.includes(STDIN)) selection.sources.push({ file: 'standard input', stream: process.stdin, bytes: 0 })
  if (selection.sources.length === 0)
    throw new InputError(`There is no agent log in a known format in ${paths.join(', ') || 'an empty list of paths'}.`)
  return selection
}
