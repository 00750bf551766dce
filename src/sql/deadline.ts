/** The time was up before the work was done. The work itself goes on until its owner ends it. */
export class Overdue extends Error {
  override readonly name = 'Overdue'
}

/** The result of `work`, or an `Overdue` error. */
export async function within<T>(limitMs: number, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined
  const deadline = new Promise<never>((_, reject) => {
    // Timers run before I/O, so after a stall an answer that has arrived gets one more turn.
    timer = setTimeout(() => setImmediate(reject, new Overdue(`No answer within ${limitMs} ms.`)), limitMs)
  })
  try {
    return await Promise.race([work, deadline])
  } finally {
    clearTimeout(timer)
  }
}
