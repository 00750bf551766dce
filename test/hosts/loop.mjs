// Each scenario on each real host. run.mjs starts it, in a network namespace and with an empty environment.
import { join } from 'node:path'
import { test } from 'node:test'
import { learnsFromFailures } from './failures.mjs'
import { HOSTS } from './hosts.mjs'
import { startModel } from './model.mjs'
import { readsItsOwnWays } from './own-ways.mjs'
import { worksAsPlugin } from './plugin.mjs'
import { hostUser } from './user.mjs'
import { obeysRulesFile } from './written-rules.mjs'

const SCENARIOS = {
  'learns a fix, is held once, and is never hurt': learnsFromFailures,
  "obeys a fresh clone's rules file": obeysRulesFile,
  'has each outcome read rightly and once, and only the prompt taken for the user': readsItsOwnWays,
  'works as a plugin, and handles a call once beside init': worksAsPlugin,
}

const [scratch, copy, ...names] = process.argv.slice(2)
for (const name of names) {
  for (const [title, scenario] of Object.entries(SCENARIOS)) {
    if (!title.match(process.env.SCENARIO ?? '') || (scenario === worksAsPlugin && !HOSTS[name].plugin)) continue
    await test(`${name} ${title}`, async (t) => {
      const model = await startModel()
      t.after(model.close)
      const person = hostUser({ name, home: join(scratch, `${name} ${scenario.name}`), copy, model })
      t.diagnostic((await person.run([HOSTS[name].command('', '')[0], '--version'])).stdout.trim())
      await scenario(person, { name, copy })
    })
  }
}
