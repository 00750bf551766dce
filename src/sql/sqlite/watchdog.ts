import { workerData as parent } from 'node:worker_threads'
import { orUndefined } from '../../events/errors.js'

// A thread of the child process. If the parent is killed mid-statement, the child's main thread is too busy to notice.

const POLL_MS = 200

setInterval(() => {
  // On Unix an orphan gets a new parent. On Windows it keeps the id of the dead one.
  const hasParent = process.ppid === parent && orUndefined(() => process.kill(parent, 0))
  if (!hasParent) process.kill(process.pid, 'SIGKILL')
}, POLL_MS)
