import { z } from 'zod'
import { ById, Nothing, text, time } from '../../memory/operations/schemas/common.js'
import { Grant, Token } from '../../memory/operations/schemas/control.js'
import { type Operation, operation } from '../operation.js'

export const TOKENS: Operation[] = [
  operation({
    name: 'tokens',
    method: 'get',
    path: '/v1/tokens',
    role: 'administrator',
    summary: 'Every token that has been issued',
    input: Nothing,
    output: z.array(Token),
    run: ({ memory }) => memory.tokens.list(),
  }),
  operation({
    name: 'issueToken',
    method: 'post',
    path: '/v1/tokens',
    role: 'administrator',
    summary: 'Issue a token. It is shown this once',
    input: z.strictObject({
      ...Grant.shape,
      role: Grant.shape.role.optional(),
      expiresAt: time.optional(),
      vouch: z.boolean().optional().describe("Raise the source's trust until what it reports is compiled."),
    }),
    output: Token.extend({ token: text, trusted: z.boolean() }),
    run: ({ memory }, request) => memory.tokens.issue(request),
  }),
  operation({
    name: 'revokeToken',
    method: 'delete',
    path: '/v1/tokens/{id}',
    role: 'administrator',
    summary: 'Revoke a token, at once and on every replica',
    input: ById,
    output: Token,
    run: ({ memory }, { id }) => memory.tokens.revoke(id),
  }),
]
