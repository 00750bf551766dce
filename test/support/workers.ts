// Loading the library and warming it up costs more than most test files do, so they take turns in one process.
import { readFileSync } from 'node:fs'
import { relative } from 'node:path'
import {
  BaseSequencer,
  ForksPoolWorker,
  type PoolRunnerInitializer,
  type PoolTask,
  type TestSpecification,
  type WorkerRequest,
} from 'vitest/node'

/** Whole-package tests, and adapters and hooks, which keep state for the life of their process. */
const ISOLATED_PATH = /^(?:test|web|src.integrations.frameworks)[\\/]|light-hash/
/** Code that changes or listens to something that the whole process shares, or that runs a hook in it. */
const ISOLATED_CODE = /\bvi\s*\.(?!wait|fn\b)|\bclientHome\b|\bprocess(?:, '|\.on|\.chdir)|\brunHook\b|\/frameworks\//

function needsOwnProcess(file: string): boolean {
  return ISOLATED_PATH.test(relative(process.cwd(), file)) || ISOLATED_CODE.test(readFileSync(file, 'utf8'))
}

const canShare = ({ files }: PoolTask['context']): boolean => !files.some(({ filepath }) => needsOwnProcess(filepath))

class SharedWorker extends ForksPoolWorker {
  override readonly name = 'shared-forks'
  private isShareable = true

  override send(message: WorkerRequest): void {
    if ('context' in message && 'files' in message.context) this.isShareable &&= canShare(message.context)
    super.send(message)
  }

  canReuse(task: PoolTask): boolean {
    return this.isShareable && canShare(task.context)
  }
}

/** With `isolate: false`, reuses a process except before and after a file that needs its own. */
export const sharedForks: PoolRunnerInitializer = {
  name: 'shared-forks',
  createPoolWorker: (options) => new SharedWorker(options),
}

/** Puts the files that need their own process first, since each would end a shared one. The longest are among them. */
export class IsolatedFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const sorted = await super.sort(files)
    const isolated = sorted.filter(({ moduleId }) => needsOwnProcess(moduleId))
    return [...isolated, ...sorted.filter((file) => !isolated.includes(file))]
  }
}
