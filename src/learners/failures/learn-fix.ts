import type { Assessment } from './analyse.js'
import { resolve } from './fix/find.js'
import { addFix } from './fix/fix.js'
import { FIX_WITHIN_CALLS, noteDone, type OpenFailure, openFailure } from './fix/open-failure.js'
import { exampleOf } from './fix/values.js'
import { type Bench, saveRule } from './learn.js'
import type { Rule } from './rules/rule.js'
import { MAX_OPEN_FAILURES, type Session } from './state/session.js'

/** Relates a call to its session's open failures: it may fix one, show that a fix did not help, or open another. */
export async function learnFixes(bench: Bench, state: Session, assessment: Assessment): Promise<void> {
  const { situation, judgement, event, lesson } = assessment
  const { parsed } = situation
  const stillOpen: OpenFailure[] = []
  for (const open of state.open) {
    if (open.rule === lesson?.rule) {
      await discredit(bench, open)
      continue
    }
    // What happened before a failure is no answer to it.
    if (event.at < open.at) {
      stillOpen.push(open)
      continue
    }
    // Steps of this very call may be the ones that were missing, as in `npm ci && npm test`.
    const reached = judgement.proven.findIndex(({ parts }) => parts.some(({ key }) => key === open.part.key))
    if (parsed.exact.key !== open.part.key)
      noteDone(open, parsed.family, judgement.proven.slice(0, reached < 0 ? undefined : reached))
    const ran = judgement.class === 'ok' || (judgement.class === 'work' && open.part.kind !== 'call')
    const resolution = ran ? resolve(open, parsed, judgement.proven) : undefined
    if (resolution === undefined) {
      if (++open.since < FIX_WITHIN_CALLS) stillOpen.push(open)
    } else if (resolution !== 'passed') {
      await update(bench, open.rule, (rule) => {
        addFix(rule.fixes, { ...resolution, example: exampleOf(event.call, parsed, resolution.use) }, event.seq)
        rule.lostCalls += open.since
      })
    }
  }
  if (lesson)
    stillOpen.push({ ...openFailure(lesson.rule, lesson.failure.cause, parsed, lesson.subject), at: event.at })
  state.open = stillOpen.slice(-MAX_OPEN_FAILURES)
}

/** The failure came back although a step that used to fix it had been run. */
async function discredit(bench: Bench, open: OpenFailure): Promise<void> {
  const done = open.done.map(({ words }) => words.join(' '))
  if (done.length === 0) return
  await update(bench, open.rule, (rule) => {
    for (const fix of rule.fixes) if (fix.kind === 'before' && fix.use && done.includes(fix.use)) fix.failed++
  })
}

async function update(bench: Bench, id: string, change: (rule: Rule) => void): Promise<void> {
  const rule = await bench.data.rules.get<Rule>(id)
  if (!rule) return
  change(rule)
  await saveRule(bench, rule)
}
