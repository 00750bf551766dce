// A server asks about what only this machine can see. This answers, and sends the request again.

import type { ResourceVersions } from '../../events/call.js'
import { acceptVersions } from '../../events/intake.js'
import { redactValue } from '../../events/redaction/redact.js'
import type { FileRules } from '../../learners/enforcement/file/index.js'
import type { CallerView } from '../../learners/enforcement/questions.js'
import type { CheckOptions } from '../../learners/failures/check.js'
import type { ProbeRequest, ProbeResult } from '../../learners/failures/probe.js'
import type { OperationTypes } from '../operations/index.js'
import { foreignAnswer } from './errors.js'
import type { ServerClient } from './server-client.js'

type Question = Extract<OperationTypes['check']['result'], { action: 'ask' }>

/** What has been looked up so far. */
interface Seen {
  findings?: ProbeResult[]
  basis?: ResourceVersions
  answers?: Record<string, boolean | null>
}

/** A server asks about the call's text, and then about the sources of the rules that are left. */
const MAX_ANSWER_ROUNDS = 2

/** Sends a request until its answer is no question. */
export async function sendAnswering<Answer>(
  server: ServerClient,
  { look, inspect, caller }: CheckOptions & { caller: CallerView },
  send: (offered: Seen & { asks: (keyof Seen)[] }) => Promise<Answer | Question>,
): Promise<Answer> {
  const seen: Seen = {}
  for (let rounds = 0; ; ) {
    const mayAnswer = rounds < MAX_ANSWER_ROUNDS
    const asks: (keyof Seen)[] = [
      ...(look ? ['findings' as const] : []),
      ...(inspect ? ['basis' as const] : []),
      ...(mayAnswer ? ['answers' as const] : []),
    ]
    const answer = await send({ asks, ...seen })
    if (!isQuestion(answer)) return answer
    const { sought, names, questions } = answer
    if (look && sought && !seen.findings)
      seen.findings = redactValue(await look(sought as ProbeRequest[])) as ProbeResult[]
    else if (inspect && names && !seen.basis) seen.basis = acceptVersions(await inspect(names)) ?? {}
    else if (questions && mayAnswer) {
      const answers = await caller.answer(questions)
      seen.answers = {
        ...seen.answers,
        ...Object.fromEntries(questions.map(({ id }, at) => [id, answers[at] ?? null])),
      }
      rounds++
    } else throw foreignAnswer(server.url)
  }
}

/** The field for a request, which is left out where there is no rules file. */
export async function sendableRules(caller: CallerView, keys?: readonly string[]): Promise<{ fileRules?: FileRules }> {
  const { rules, ids } = await caller.fileRules(keys)
  return ids.length > 0 ? { fileRules: { rules, ids } } : {}
}

function isQuestion(answer: unknown): answer is Question {
  return (answer as Question | undefined)?.action === 'ask'
}
