import { workerData as parent } from 'node:worker_threads'

// A thread of the child process. If the parent is killed mid-statement, the child's main thread is too busy to notice.

const POLL_MS = 200

setInterval(() => {
  if (isOrphan()) process.kill(process.pid, 'SIGKILL')
}, POLL_MS)

/** On Unix an orphan gets a new parent. On Windows it keeps the id of the dead one. */
function isOrphan(): boolean {
  try {
    process.kill(parent, 0)
    return process.ppid !== parent
  } catch {
    return true
  }
}
