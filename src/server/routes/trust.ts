import { z } from 'zod'
import { count, Nothing, text } from '../../memory/operations/schemas/common.js'
import { Policy, Source, SourceDetail, Trust } from '../../memory/operations/schemas/control.js'
import { type Operation, operation } from '../operation.js'

const BySource = z.strictObject({ source: text })

export const TRUST: Operation[] = [
  operation({
    name: 'trust',
    method: 'get',
    path: '/v1/trust',
    role: 'reviewer',
    summary: "A source's trust",
    input: BySource,
    output: Trust,
    run: ({ memory }, { source }) => memory.trust.get(source),
  }),
  operation({
    name: 'sources',
    method: 'get',
    path: '/v1/trust/sources',
    role: 'reviewer',
    summary: 'Every source, with its trust and what became of its events',
    input: Nothing,
    output: z.array(Source),
    run: ({ memory }) => memory.trust.list(),
  }),
  operation({
    name: 'source',
    method: 'get',
    path: '/v1/trust/evidence',
    role: 'reviewer',
    summary: 'A source, with the latest evidence about it',
    input: BySource,
    output: SourceDetail,
    run: ({ memory }, { source }) => memory.trust.show(source),
  }),
  operation({
    name: 'reportSource',
    method: 'post',
    path: '/v1/trust/report',
    role: 'administrator',
    summary: "The owner's word on a source",
    input: BySource.extend({ verdict: z.enum(['good', 'bad']) }),
    output: Trust,
    run: ({ memory }, { source, verdict }) => memory.trust.report(source, verdict),
  }),
  operation({
    name: 'admit',
    method: 'post',
    path: '/v1/trust/admit',
    role: 'administrator',
    summary: 'Compile what a source has said so far below the gate',
    input: BySource,
    output: z.object({ admitted: count }),
    run: ({ memory }, { source }) => memory.trust.admit(source),
  }),
  operation({
    name: 'policy',
    method: 'get',
    path: '/v1/trust/policy',
    role: 'reviewer',
    summary: 'How evidence moves trust, and how much admits a source',
    input: Nothing,
    output: Policy,
    run: ({ memory }) => memory.trust.policy(),
  }),
  operation({
    name: 'setPolicy',
    method: 'post',
    path: '/v1/trust/policy',
    role: 'administrator',
    summary: 'Change the numbers that are given',
    input: Policy.partial(),
    output: Policy,
    run: ({ memory }, changes) => memory.trust.policy(changes),
  }),
]
