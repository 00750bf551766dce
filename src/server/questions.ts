// The server cannot see its caller's machine, database or file contents. If an answer depends on something that the
// caller has offered to look up and has not yet sent, the answer is a question, and nothing is stored.

import type { Call } from '../events/call.js'
import { digest } from '../events/digest.js'
import { type CallerOptions, callerViewAt, type DiskAccess } from '../learners/enforcement/questions.js'
import type { CheckOptions } from '../learners/failures/check.js'
import type { OperationTypes } from '../memory/operations/index.js'

type Question = Extract<OperationTypes['check']['result'], { action: 'ask' }>
type Offered = Partial<OperationTypes['check']['parsed']> & Pick<Call, 'cwd'>

/** Runs a method with look-ups that answer from the request, or else end it with a question. */
export function answerOrAsk<Answer>(
  offered: Offered,
  disk: DiskAccess,
  method: (options: CheckOptions & CallerOptions) => Promise<Answer>,
): Promise<Answer | Question> {
  const { asks = [], findings, basis, answers, remind } = offered
  return new Promise((resolve, reject) => {
    // After a question the look-up never returns, so the method stops there. It holds no lock during a look-up.
    const ask = (question: Omit<Question, 'action'>): Promise<never> =>
      new Promise(() => resolve({ action: 'ask', ...question }))
    const { caller } = callerOptions(offered, disk)
    const options: CheckOptions = { remind }
    if (findings || asks.includes('findings')) options.look = async (sought) => findings ?? ask({ sought })
    if (basis || asks.includes('basis')) options.inspect = async (names) => basis ?? ask({ names })
    if (answers || asks.includes('answers')) {
      caller.answer = async (asked) => {
        const questions = asked.map((question) => ({ ...question, id: digest(JSON.stringify(question)) }))
        const mayAsk = asks.includes('answers') && questions.some(({ id }) => answers?.[id] === undefined)
        return mayAsk ? ask({ questions }) : questions.map(({ id }) => answers?.[id] ?? null)
      }
    }
    method({ ...options, caller }).then(resolve, reject)
  })
}

/** What the request itself shows: the rules that were sent, and any text that its call still has. */
export function callerOptions({ call, cwd, fileRules }: Offered, disk: DiskAccess): Required<CallerOptions> {
  const view = callerViewAt(disk, call ?? { cwd })
  return { caller: fileRules ? { ...view, fileRules: async () => fileRules } : view }
}
