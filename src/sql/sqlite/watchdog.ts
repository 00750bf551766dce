import { workerData as parent } from 'node:worker_threads'

// A thread of the child process. If the parent is killed mid-statement, the child's main thread is too busy to notice.

const LOOK_EVERY_MS = 200

setInterval(() => {
  if (isOrphan()) process.kill(process.pid, 'SIGKILL')
}, LOOK_EVERY_MS)

/** Elsewhere an orphan gets a new parent; on Windows it keeps the dead one's id. */
function isOrphan(): boolean {
  try {
    process.kill(parent, 0)
    return process.ppid !== parent
  } catch {
    return true
  }
}
