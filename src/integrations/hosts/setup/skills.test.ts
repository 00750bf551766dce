import { readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { hookUser } from '../../../../test/support/hooks.js'
import { skillText } from '../../skill/text.js'
import type { Places } from '../host.js'
import { install, planInstall, planUninstall, uninstall } from './install.js'
import { installSkills, planSkills } from './skills.js'
import { findSettingsFiles, hostsNamed } from './targets.js'

const CLAUDE = '.claude/skills/hardwon-rules/SKILL.md'
const SHARED = '.agents/skills/hardwon-rules/SKILL.md'

function setUp(level: 'user' | 'project' = 'user') {
  const user = hookUser()
  const places: Places = { home: user.home, project: join(user.home, 'my project'), env: {} }
  const targets = (...hosts: string[]) => findSettingsFiles(hostsNamed(hosts), [level], places)
  const init = (...hosts: string[]) => {
    const plan = planInstall(targets(...hosts), places, {})
    install(plan, places)
    return plan.skill.changes.map(({ action }) => action)
  }
  const remove = (...hosts: string[]) => uninstall(planUninstall(targets(...hosts), places, false), places)
  return { ...user, places, targets, init, remove }
}

test('the skill stays while a host that reads its folder is set up, and then leaves nothing behind', () => {
  const { init, remove, read, home } = setUp()
  expect(init('claude-code', 'codex', 'gemini', 'cursor')).toEqual(['create', 'create'])
  expect(init('claude-code', 'gemini')).toEqual(['none', 'none'])
  remove('codex', 'claude-code')
  expect([read(CLAUDE), read(SHARED)]).toEqual([undefined, skillText()])
  remove('gemini', 'cursor')
  expect(readdirSync(home)).toEqual(['my project'])
})

test('an earlier version is upgraded, and an edited copy is neither replaced nor removed', () => {
  const { init, remove, read, write, places, targets } = setUp()
  const text = 'An earlier version.\n'
  installSkills(planSkills(targets('claude-code', 'codex'), places, { text }), text, places)
  write(CLAUDE, `${text}And my own advice.\n`)
  write(SHARED, text.replace('\n', '\r\n'))
  expect(init('claude-code', 'codex')).toEqual(['keep', 'update'])
  remove('claude-code', 'codex')
  expect([read(CLAUDE), read(SHARED)]).toEqual([`${text}And my own advice.\n`, undefined])
})

test("a teammate's copy stays, and a project's link is not followed", () => {
  const { init, remove, read, write, home, places } = setUp('project')
  write(`my project/${CLAUDE}`, skillText())
  write('elsewhere/file', '')
  symlinkSync(join(home, 'elsewhere'), join(places.project, '.agents'))
  expect(init('claude-code', 'codex')).toEqual(['none', 'keep'])
  remove('claude-code', 'codex')
  expect([read(`my project/${CLAUDE}`), readdirSync(join(home, 'elsewhere'))]).toEqual([skillText(), ['file']])
})

test("the installed skill's commands reach the hooks' store, and fail properly through the launcher", async () => {
  const { json, read, shell, home } = hookUser()
  const store = join(home, 'team.db')
  await json('init', '--host', 'codex', '--yes', '--no-learn', '--store', store)
  expect(read(SHARED)).toContain(`\`hardwon rules propose FILE --store "${store}"\``)
  expect(await shell('sh ~/.hardwon/launch rules --no-such-option')).toMatchObject({ code: 2, stdout: '' })
})
