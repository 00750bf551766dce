/**
 * Lets those who ask at the same time share one look-up. Nobody gets an answer that was sought before they asked, so,
 * unlike a cache, it is never out of date.
 */
export function shared<Value>(lookUp: (key: string) => Promise<Value>): (key: string) => Promise<Value> {
  const queues = new Map<string, { running: Promise<unknown>; next?: Promise<Value> }>()
  const start = (key: string): Promise<Value> => {
    const running = lookUp(key)
    const queue = { running: running.then(settle, settle), next: undefined }
    function settle(): void {
      if (!queue.next) queues.delete(key)
    }
    queues.set(key, queue)
    return running
  }
  return (key) => {
    const queue = queues.get(key)
    if (!queue) return start(key)
    queue.next ??= queue.running.then(() => start(key))
    return queue.next
  }
}
