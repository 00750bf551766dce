import type { Command } from 'commander'
import type { CallExplanation, RuleExplanation } from '../../learners/failures/review/explain.js'
import type { Memory } from '../../memory/memory.js'
import type { Explanation } from '../../memory/overview.js'
import { print, withMemory } from '../context.js'
import { renderItemInForce, renderWrittenRule } from '../knowledge/written-rules.js'
import { fields, sections, table } from '../output/layout.js'
import { bold, count, dim, plain, plainLines, time } from '../output/style.js'
import { renderReflexExplanation } from '../reflexes/reflexes.js'
import { STATUS_PAINT, shortFix } from './rules.js'

export function registerWhy(program: Command): void {
  program
    .command('why')
    .description('show the evidence and the record behind an id')
    .argument('<id>', 'any id that Hardwon has shown')
    .action(async (id: string, _flags: object, command: Command) => {
      await withMemory(command, async (memory) => {
        const explanation = await memory.why(id)
        await print(command, explanation, () => renderExplanation(explanation, memory))
      })
    })
}

async function renderExplanation(explanation: Explanation, memory: Memory): Promise<string> {
  if (explanation.kind === 'rule') return renderRule(explanation)
  if (explanation.kind === 'written') return renderWrittenRule(explanation)
  if (explanation.kind === 'call') return renderCall(explanation)
  if (explanation.kind === 'reflex') return renderReflexExplanation(explanation)
  const rule = (await memory.writtenRules()).find(({ id }) => id === explanation.id)
  return renderItemInForce(explanation, rule)
}

async function renderRule(rule: RuleExplanation): Promise<string> {
  const { fixSentence } = await import('../../learners/failures/advice.js')
  const { record, riskyFix } = rule
  // A remedy holds no call, so only its steps have a record.
  const predicts = rule.culprit.kind !== 'error'
  return sections(
    bold(plain(rule.claim)),
    fields([
      ['status', `${STATUS_PAINT[rule.status](rule.status)}: ${rule.reason}`],
      ['class', rule.class],
      ['scope', plain(rule.scope)],
      ['machine', plain(rule.machine)],
      ['role', rule.role && plain(rule.role)],
      [
        'failures',
        `${rule.failures} in ${count(rule.sessions, 'session')}, ${time(rule.firstAt)} to ${time(rule.lastAt)} UTC`,
      ],
      ['record', predicts ? `predicted ${record.predicted}, right ${record.right}, wrong ${record.wrong}` : undefined],
      ['confidence', predicts ? `${Math.round(100 * rule.confidence)}% in a new session` : undefined],
      ['error', plain(rule.error)],
      ['fix', rule.fix && plain(fixSentence(rule.fix))],
      [
        'withheld',
        riskyFix && `${plain(`${shortFix(riskyFix)} ${riskyFix.risk}`)}. To offer it: hardwon approve ${rule.id}`,
      ],
    ]),
    table(rule.evidence, [
      { title: 'EVIDENCE', cell: ({ id }) => id, paint: dim },
      { title: 'TIME', cell: ({ at }) => time(at) },
      { title: 'WHAT', cell: ({ what }) => what },
      { title: 'RULE WAS', cell: ({ prediction }) => prediction },
      { title: 'CALL', cell: ({ text }) => text, shrinks: true },
    ]),
    rule.fixes.length > 0 &&
      table(rule.fixes, [
        { title: 'EVIDENCE', cell: ({ evidence }) => evidence, paint: dim },
        { title: 'FIX', cell: shortFix, shrinks: true },
        { title: 'WORKED', cell: ({ worked }) => worked },
        { title: 'FAILED', cell: ({ failed }) => failed },
        { title: 'CALL', cell: ({ example }) => example, shrinks: true },
      ]),
  )
}

function renderCall(call: CallExplanation): string {
  return sections(
    bold(plain(call.text)),
    fields([
      ['verdict', call.class],
      ['exit code', call.exitCode?.toString()],
      ['time', `${time(call.at)} UTC`],
      ['scope', plain(call.scope)],
      ['session', call.session && plain(call.session)],
      ['source', plain(call.source)],
    ]),
    call.output && plainLines(call.output).join('\n'),
  )
}
