import { randomUUID } from 'node:crypto'
import type { Memory } from '../src/index.js'
import { openGateway, type QueryAnswer } from '../src/sql/index.js'
import type { Stage } from './scenario.js'

/** Enough to see what rows look like, in few tokens. */
const MAX_ROWS = 2

export type Query = (sql: string) => Promise<QueryAnswer>

/** One session through the gateway, on a stage that has just been reset. */
export async function inSession<T>(
  stage: Stage,
  memory: Memory | undefined,
  work: (query: Query) => Promise<T>,
): Promise<T> {
  await stage.reset()
  const faults: unknown[] = []
  const gateway = await openGateway(memory, stage.url, {
    write: true,
    session: randomUUID(),
    timeoutMs: stage.timeoutMs,
    maxRows: MAX_ROWS,
    onError: (error) => faults.push(error),
  })
  try {
    return await work(async (sql) => {
      const running = gateway.query(sql)
      const [answer] = await Promise.all([running, stage.attend?.(running)])
      // The gateway carries on without a broken memory, which here would pass for a silent one.
      if (faults.length > 0) throw faults[0]
      return answer
    })
  } finally {
    await gateway.close()
  }
}

/** The class of an answer's verdict, or `held`. */
export function outcomeOf(answer: QueryAnswer): string {
  return answer.verdict?.class ?? 'held'
}
