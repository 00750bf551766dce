import { z } from 'zod'
import { ById, count, text } from '../../memory/operations/schemas/common.js'
import { Run, RunStep } from '../../memory/operations/schemas/knowledge.js'
import { type Operation, operation } from '../operation.js'

export const RUNS: Operation[] = [
  operation({
    name: 'startRun',
    method: 'post',
    path: '/v1/runs',
    role: 'agent',
    summary: 'Begin a run of an active procedure',
    input: z.strictObject({ procedure: text }),
    output: Run,
    run: ({ memory }, { procedure }) => memory.runs.start(procedure),
  }),
  operation({
    name: 'getRun',
    method: 'get',
    path: '/v1/runs/{id}',
    role: 'agent',
    summary: 'How far a run has got',
    input: ById,
    output: Run,
    run: ({ memory }, { id }) => memory.runs.get(id),
  }),
  operation({
    name: 'stepRun',
    method: 'post',
    path: '/v1/runs/{id}/steps',
    role: 'agent',
    summary: 'Mark a step of a run that this source began as done. Unless forced, one that skips any is not accepted',
    input: ById.extend({ step: count, force: z.boolean().optional() }),
    output: Run.extend({ accepted: z.boolean(), skipped: z.array(RunStep) }),
    run: ({ memory }, { id, step, force }) => memory.runs.step(id, step, { force }),
  }),
]
