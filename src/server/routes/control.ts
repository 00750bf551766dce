import { z } from 'zod'
import { count, Nothing, text } from '../../memory/operations/schemas/common.js'
import { Checkpoint, Rollback, State } from '../../memory/operations/schemas/control.js'
import { type Operation, operation } from '../operation.js'

const preview = z.boolean().optional().describe('Only tell what would change.')

export const CONTROL: Operation[] = [
  operation({
    name: 'freeze',
    method: 'post',
    path: '/v1/freeze',
    role: 'administrator',
    summary: 'Stop all learning. Answering, retiring and forgetting go on',
    input: Nothing,
    output: z.object({ state: State }),
    run: ({ memory }) => memory.freeze().then(() => ({ state: 'frozen' }) as const),
  }),
  operation({
    name: 'resume',
    method: 'post',
    path: '/v1/resume',
    role: 'administrator',
    summary: 'Learn again. What arrived meanwhile stays out',
    input: Nothing,
    output: z.object({ state: State }),
    run: ({ memory }) => memory.resume().then(() => ({ state: 'running' }) as const),
  }),
  operation({
    name: 'checkpoints',
    method: 'get',
    path: '/v1/checkpoints',
    role: 'reviewer',
    summary: 'Every checkpoint, oldest first',
    input: Nothing,
    output: z.array(Checkpoint),
    run: ({ memory }) => memory.checkpoints(),
  }),
  operation({
    name: 'checkpoint',
    method: 'post',
    path: '/v1/checkpoints',
    role: 'owner',
    summary: 'Name the present state of the scope if one is named, else of all within reach',
    input: z.strictObject({ name: text }),
    output: Checkpoint,
    run: ({ memory }, { name }) => memory.checkpoint(name),
  }),
  operation({
    name: 'rollback',
    method: 'post',
    path: '/v1/rollback',
    role: 'owner',
    summary: 'Return to a checkpoint',
    input: z.strictObject({ name: text.describe('Its name or its id.'), preview }),
    output: Rollback,
    run: ({ memory }, { name, ...options }) => memory.rollback(name, options),
  }),
  operation({
    name: 'undoRollback',
    method: 'post',
    path: '/v1/rollback/undo',
    role: 'owner',
    summary: 'Bring back what the latest rollback removed',
    input: z.strictObject({ preview }),
    output: Rollback,
    run: ({ memory }, options) => memory.undoRollback(options),
  }),
  operation({
    name: 'rebuild',
    method: 'post',
    path: '/v1/rebuild',
    role: 'owner',
    summary: 'Derive everything afresh from the ledger',
    input: Nothing,
    output: z.object({ scopes: count, events: count }),
    run: ({ memory }) => memory.rebuild(),
  }),
]
