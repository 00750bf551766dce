import { describe, expect, it } from 'vitest'
import { extract } from './extract.js'

const taught = (...texts: string[]) => extract(texts.map((text) => ({ role: 'user', text, session: 's' })))
const procedures = (...texts: string[]) => taught(...texts).filter((item) => item.kind === 'procedure')

const STEPS = ['export the invoices', 'reconcile against the bank', 'flag any gaps', 'email the summary']
const [A, B, C, D] = STEPS
const ROUTINE = `This is how I do the month-end close. ${A}, ${B}, ${C}, then ${D}.`

describe('a procedure', () => {
  it.each([
    [[ROUTINE]],
    [[`Here’s how we handle month-end close: ${A}, ${B}, ${C}, and ${D}. Always in that order.`]],
    [[`My month-end close routine is: first ${A}, then ${B}, next ${C}, and finally ${D}.`]],
    [[`My month-end close goes like this. First, ${A}. Second, ${B}. After that, ${C}. Finally, ${D}.`]],
    [[`The steps for the month-end close are ${A}; ${B}; ${C}; ${D}.`]],
    [[`Our month-end close process: ${A} → ${B} → ${C} → ${D}`]],
    [[`Our month-end close process: 1) ${A} 2) ${B} 3) ${C} 4) ${D}`]],
    [[`Our month-end close process: 1. ${A} 2. ${B} 3. ${C} 4. ${D}`]],
    [[`For the month-end close, I always ${A}, ${B}, ${C} and then ${D}.`]],
    [[`For the month-end close, ${A}, ${B}, ${C} and ${D}. Remember this for next time.`]],
    [[`Let me teach you my month-end close. I ${A}, then I ${B}, then I ${C}, then I ${D}.`]],
    [[`Remember how I do the month-end close: ${A}. ${B}. ${C}. ${D}.`]],
    [[`Our month-end close checklist:\n\n1. ${A}\n2. ${B}\n3. ${C}\n4. ${D}`]],
    [[`Here is how I do the month-end close:\r\n- ${A}\r\n- ${B}\r\n- ${C}\r\n- ${D}`]],
    [[`Here is how I do the month-end close:\n${A}\n${B}\n${C}\n${D}`]],
    [['Let me show you how I do the month-end close.', `First ${A}.`, `Then ${B}, then ${C}.`, `Finally, ${D}.`]],
    [[`Our month-end close process:\n1. ${A}\n2. ${B}`, `3. ${C}\n4. ${D}`]],
    [[`How I do the month-end close: ${A}, ${B}, then ${D}.`, `Oh, and before you email it, ${C}.`]],
  ])('comes out whole, named and in order from %j', (turns) => {
    expect(taught(...turns)).toMatchObject([{ kind: 'procedure', name: 'month-end close', steps: STEPS }])
  })

  it.each([
    ['The reconcile step matters most. If you skip it the totals look right and are not.', 'it'],
    ['Step 2 is the critical one. Without it, the totals look right and are not.', 'it'],
    ['The most important step is reconciling — skip that and the totals look right and are not.', 'that'],
    ['Never skip the second step, otherwise the totals look right and are not.', 'the second step'],
    ["Whatever you do, don't forget to reconcile, or else the totals look right and are not.", 'reconcile'],
    ['The reconcile step is crucial because otherwise the totals look right and are not.', 'The reconcile step'],
    ['The reconcile step matters most: if you skip it, the totals look right and are not.', 'it'],
    ['The reconcile step matters most, because without it the totals look right and are not.', 'it'],
    ['The bank step is the one that counts. Otherwise the totals look right and are not.', 'The bank step'],
    ['The bank step is the slow one. If you skip it, the totals look right and are not.', 'it'],
    ['Without the bank check the totals look right and are not.', 'the bank check'],
    ['If you forget to reconcile, the totals look right and are not.', 'reconcile'],
    ['Reconciling is the key part. Leave it out and the totals look right and are not.', 'it'],
  ])('gets its critical step and one lesson from: %s', (remark, trigger) => {
    const [procedure, ...rest] = taught(ROUTINE, remark)
    expect(rest).toMatchObject([
      { kind: 'lesson', trigger, step: B, consequence: 'the totals look right and are not', procedure: procedure?.id },
    ])
    expect(procedure).toMatchObject({ steps: STEPS, criticalStep: B, lessons: rest })
  })

  it('keeps its id when the critical step is taught later', () => {
    expect(procedures(ROUTINE, 'The bank step matters most.')[0]?.id).toBe(procedures(ROUTINE)[0]?.id)
  })

  it('does not guess which of several steps "it" is', () => {
    const [procedure] = procedures(ROUTINE, 'If you skip it the totals are wrong.')
    expect(procedure).not.toHaveProperty('criticalStep')
    expect(procedure?.lessons).toHaveLength(1)
    expect(procedure?.lessons[0]).not.toHaveProperty('step')
  })

  it('keeps a list of objects in one step', () => {
    const [procedure] = procedures('How we triage: read the report, label bugs, questions and ideas, then assign it.')
    expect(procedure?.steps).toEqual(['read the report', 'label bugs, questions and ideas', 'assign it'])
  })

  it('is understood in another trade, with verbs that are not listed', () => {
    const [procedure] = procedures(
      'My bread routine, so you know it: weigh the flour, knead it, proof for an hour, then bake it.',
      'The proof step matters most. If you skip it the loaf tastes flat.',
    )
    expect(procedure).toMatchObject({
      steps: ['weigh the flour', 'knead it', 'proof for an hour', 'bake it'],
      lessons: [{ step: 'proof for an hour', consequence: 'the loaf tastes flat' }],
    })
  })

  it('moves a reason out of its step and into a lesson beside it', () => {
    const [procedure] = procedures(
      'Our release process:\n1. Bump the version\n2. Run `npm run build`, otherwise stale files ship\n3. Run `npm publish`',
    )
    expect(procedure?.steps).toEqual(['Bump the version', 'Run `npm run build`', 'Run `npm publish`'])
    expect(procedure?.lessons).toMatchObject([{ step: 'Run `npm run build`', consequence: 'stale files ship' }])
  })

  it('guards the command that ships with the critical one', () => {
    const [procedure] = procedures('How we release: git pull, npm test, then npm publish.', 'Never skip the test step.')
    expect(procedure?.bindings).toEqual([{ type: 'check', when: 'npm publish', done: 'npm test' }])
  })

  it('does not take advice that follows the last step for another step', () => {
    expect(procedures(`${ROUTINE} Keep the summary short.`)[0]?.steps).toEqual(STEPS)
  })

  it('is not extended by the next request', () => {
    expect(procedures(ROUTINE, 'Now fix the login page.', 'Then update the docs.')[0]?.steps).toEqual(STEPS)
  })

  it.each([
    'Fix the login bug, add a test, then open a PR.',
    'Do these:\n1. Rename the module\n2. Update the imports\n3. Run the tests',
    'Steps to reproduce:\n1. Open the app\n2. Click save\n3. Reload the page',
    'Implement the following plan:\n\n# Release process\n1. Add a script\n2. Run it\n3. Tag it\n\nNever use `npm`.',
    'First read the file, then make it always return a list, then run the tests.',
    'The release process is broken. Open the workflow. Fix the token. Rerun it.',
    'Every time I save, the page hangs. Open the file, find the loop, then fix it.',
    'To fix this, open the config, remove the alias, then restart.',
  ])('is not seen in one job: %j', (text) => {
    expect(taught(text)).toEqual([])
  })
})

describe('a named sequence whose vital step is pointed out', () => {
  it.each([
    `To close the month: first ${A}, then ${B}, then ${C}, and finally ${D}. Don't skip the reconciliation — gaps get lost.`,
    `When I do the month-end close I ${A}, ${B}, ${C} and ${D}. The reconcile is the key bit, otherwise gaps get lost.`,
  ])('is a procedure in: %s', (text) => {
    expect(procedures(text)).toMatchObject([
      { steps: STEPS, criticalStep: B, lessons: [{ step: B, consequence: 'gaps get lost' }] },
    ])
  })
})
