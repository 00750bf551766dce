import { expect, it } from 'vitest'
import { heldAmong } from '../support/agent.js'
import { expectAccessible } from '../support/browser.js'
import {
  button,
  describePage,
  details,
  FAILED_REQUEST,
  itOnce,
  link,
  poll,
  rows,
  says,
  statusOf,
  stocked,
  store,
  title,
  visit,
  visitAs,
} from '../support/page.js'

const RELEASE =
  'Here is how we release:\n1. Bump the version\n2. Run the migrations\n3. Tag the commit\n\nNever skip the migrations, because the app crashes on start.'

/** Opens the editor unless it is open, and saves these words. */
async function reword(page, text: string) {
  await button(page, 'Edit').or(page.getByLabel('Wording')).click()
  await page.getByLabel('Wording').fill(text)
  await button(page, 'Save').click()
  await says(title(page), text.replaceAll('`', ''))
}

describePage('the Knowledge view', () => {
  it('shows a procedure as steps with their warnings, searches knowledge, and tries a reflex', async () => {
    const memory = await stocked('knowledge')
    await memory.remember({ text: RELEASE })
    const page = await visit('knowledge?scope=knowledge&kind=procedure')
    await says(page.locator('.steps > li').nth(1), 'the app crashes on start')
    expect(await page.locator('.steps > li').count()).toBe(3)
    await expectAccessible(page)
    await link(page, /^All/).click()
    await page.getByRole('searchbox').fill('tuesday')
    await poll(() => rows(page).allInnerTexts()).toEqual([expect.stringContaining('We deploy on Tuesdays.')])

    await page.getByRole('searchbox').fill('')
    await poll(() => page.url()).not.toContain('search')
    await link(page, 'Reflexes').click()
    await says(details(page), 'Here they are.')
    await expectAccessible(page)
    await button(page, 'Try a request').click()
    await page.getByRole('textbox', { name: 'Request' }).fill('show the logs')
    await page.keyboard.press('Enter')
    await says(details(page), 'Answered')
    await page.getByRole('searchbox').fill('unheard of')
    await says(page.getByRole('main'), 'No reflex matches')
  })

  it('saves the bindings that the form shows when only the words change, and offers those that the words state', async () => {
    const memory = store.with({ scope: 'words' })
    const { id } = await memory.remember({ text: 'Use pnpm, not npm.' })
    const page = await visit(`knowledge?scope=words&id=${id}`)
    const held = () => heldAmong(memory, ['npm install', 'npm test'])
    await reword(page, 'Our package manager has a p in front.')
    expect(await held()).toEqual(['npm install', 'npm test'])

    await button(page, 'Edit').click()
    await page.getByRole('textbox', { name: 'Command' }).fill('npm install')
    await reword(page, 'Use pnpm, never npm.')
    await reword(page, 'Please use pnpm, not npm.')
    expect(await held()).toEqual(['npm install'])

    const other = await memory.remember({ text: 'Never run `git stash`.' })
    await page.goto(page.url().replace(id, other.id))
    await says(title(page), 'git stash')
    await button(page, 'Edit').click()
    await page.getByLabel('Wording').fill('Never run `git reset --hard`.')
    await button(page, 'Use this instead').click()
    await reword(page, 'Never run `git reset --hard`.')
    expect(await heldAmong(memory, ['git stash', 'git reset --hard'])).toEqual(['git reset --hard'])
  })

  it("keeps a reworded step's warning and Critical, and no old reason under a lesson's new words", async () => {
    const memory = store.with({ scope: 'reworded' })
    const procedure = await memory.remember({ text: RELEASE })
    const lesson = await memory.remember({ text: 'Never deploy on Fridays, because nobody is on call.' })
    const page = await visit(`knowledge?scope=reworded&id=${procedure.id}`)
    await says(page.locator('.steps > li').nth(1), 'Critical')
    await says(details(page), 'Holds nothing')
    await memory.review(procedure.lessons[0].id, 'edit', { bindings: [{ type: 'forbid', command: 'make skip' }] })
    await page.reload()
    await says(details(page), 'Only its warnings have bindings')
    await button(page, 'Edit').click()
    const steps = page.getByLabel('Its name and a colon')
    await steps.fill((await steps.inputValue()).replace('Run the migrations', 'Apply every schema change'))
    await button(page, 'Save').click()
    await poll(() => page.locator('.steps > li').nth(1).innerText()).toMatch(/schema change.*Critical.*app crashes/s)

    await link(page, /Fridays/).click()
    await says(page.locator('.heading .terms'), 'nobody is on call')
    await reword(page, 'Never deploy on Fridays, because the office is closed.')
    await says(page.locator('.heading .terms'), 'the office is closed')
    expect(await page.locator('.heading').innerText()).not.toContain('on call')
    expect(page.url()).toContain(lesson.id)
  })

  it('says that a superseded lesson would supersede the one that replaced it, and leaves one of them active', async () => {
    const memory = store.with({ scope: 'superseded' })
    const old = await memory.remember({ text: 'Use pnpm, not npm.' })
    await memory.review((await memory.propose({ text: 'Use npm, not pnpm.' })).id, 'promote')
    const page = await visit(`knowledge?scope=superseded&status=superseded&id=${old.id}`)
    await says(details(page), 'Would supersede\nUse npm, not pnpm.')
    await button(page, 'Promote').click()
    await poll(() => statusOf(memory, 'Use npm')).toBe('superseded')
    expect(await heldAmong(memory, ['npm ci', 'pnpm install'])).toEqual(['npm ci'])
  })

  it("shows another reviewer's edit before saving over it, and loses neither", async () => {
    const memory = store.with({ scope: 'overtaken' })
    const { id } = await memory.remember({ text: 'Invoices are in euros.' })
    const page = await visitAs('ana', `knowledge?scope=overtaken&id=${id}`, {}, FAILED_REQUEST)
    await button(page, 'Edit').click()
    await page.getByLabel('Wording').fill('Invoices are in yen.')
    await memory.review(id, 'edit', { text: 'Invoices are in pounds.' })
    await button(page, 'Save').click()
    await says(page.getByRole('form'), 'and is now\n\nInvoices are in pounds.')
    await button(page, 'Save over it').click()
    await says(title(page), 'yen')
    await page.keyboard.press('u')
    await says(title(page), 'pounds')
  })

  itOnce('says before saving that a binding follows its step, and shows no preview of a discarded edit', async () => {
    const text =
      'Here is how we release:\n1. Run `make bump`\n2. Run `make migrate`\n3. Run `git push`\n\nNever skip the migrate step, because the app crashes.'
    await store.with({ scope: 'follows' }).remember({ text })
    const page = await visit('knowledge?scope=follows&kind=procedure')
    async function replaceStep(command: string) {
      await button(page, 'Edit').click()
      const steps = page.getByLabel('Its name and a colon')
      await steps.fill((await steps.inputValue()).replace('make migrate', command))
    }
    await replaceStep('make schema')
    await poll(() => page.getByRole('form').innerText()).toMatch(/what will be saved.*make schema/s)
    await button(page, 'Discard').click()
    await replaceStep('make tables')
    expect(await details(page).innerText()).not.toContain('make schema')
    await button(page, 'Save').click()
    await says(details(page), 'Warning about no step above')
  })

  itOnce('gives no key to an old decision, and reopens no editor that was left unchanged', async () => {
    const memory = store.with({ scope: 'passing' })
    for (const text of ['Invoices are in euros.', 'Staging is in Oslo.']) await memory.remember({ text })
    const page = await visit('knowledge?scope=passing')
    const first = await title(page).innerText()
    await button(page, 'Edit').click()
    await rows(page).nth(1).click()
    await button(page, 'Undo the promotion').waitFor()
    await page.keyboard.type('uk')
    await says(title(page), first)
    expect(await memory.knowledge({ status: 'active' })).toHaveLength(2)
  })
})
