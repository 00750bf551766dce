import fc from 'fast-check'
import { parse } from 'jsonc-parser'
import { expect, it } from 'vitest'
import { claudeCodeHost } from '../claude-code.js'
import { hookCommands } from './commands.js'
import { settingsEditor } from './editors.js'

const editor = settingsEditor(claudeCodeHost)
const THEIRS = '{"hooks": [{"type": "command", "command": "lint, ] }"}]}'

const gap = fc.constantFrom('', ' ', '\n  ', '\r\n\t', ' // note, }\n', ' /* note, ] */ ')
const container = (open: string, close: string, members: fc.Arbitrary<string[]>) =>
  fc.tuple(members, fc.infiniteStream(gap), fc.boolean()).map(([items, gaps, trailing]) => {
    const next = () => gaps.next().value
    const body = items.map((item) => next() + item + next()).join(',')
    return `${open}${body}${trailing && body ? ',' : ''}${next()}${close}`
  })
const named = (name: string, value: fc.Arbitrary<string>) => value.map((text) => `"${name}": ${text}`)
const someOf = (...members: fc.Arbitrary<string>[]) => fc.tuple(...members).chain((all) => fc.shuffledSubarray(all))
const list = container('[', ']', fc.array(fc.constant(THEIRS), { maxLength: 2 }))
const hooks = container('{', '}', someOf(named('Stop', list), named('Notification', list)))
const settings = container('{', '}', someOf(named('hooks', hooks), named('model', fc.constant('"a//b"'))))

it('adds once, and removes without a receipt, keeping every setting and comment of any file', () => {
  const notes = (text = '') => text.split('note,').length
  const property = fc.property(settings, (text) => {
    const added = editor.add(text, {})
    expect(editor.inspect(added).missing).toEqual([])
    expect(editor.add(added, {})).toBe(added)
    const removed = editor.remove(added, text) ?? ''
    expect(editor.inspect(removed).events).toEqual([])
    expect([parse(removed), notes(added), notes(removed)]).toEqual([parse(text), notes(text), notes(text)])
  })
  fc.assert(property, { seed: 1, numRuns: 200 })
})

it('keeps strict JSON strict, in the indentation and line endings of the file', () => {
  const text = '{\r\n\t"model": "x"\r\n}\r\n'
  const added = editor.add(text, {})
  expect(added).toBe(`${JSON.stringify(JSON.parse(added), null, '\t')}\n`.replaceAll('\n', '\r\n'))
  expect(editor.remove(added, text)).toBe(text)
})

it("leaves a hook that the user put in Hardwon's group", () => {
  const text = JSON.stringify({
    hooks: { Stop: [{ hooks: [{ command: hookCommands({ host: 'claude-code' })[0] }, { command: 'mine' }] }] },
  })
  expect(editor.remove(text, undefined)).toBe('{"hooks":{"Stop":[{"hooks":[{"command":"mine"}]}]}}')
})

it("accepts the command that a teammate's other platform wrote", () => {
  const theirs = editor.add('{}', {}, 'win32')
  expect(editor.add(theirs, {}, 'linux')).toBe(theirs)
})

it("brings an earlier version's hooks up to date, and keeps what the user has changed", () => {
  const [command] = hookCommands({ host: 'claude-code' })
  const earlier = { type: 'command', command, timeout: 30 }
  const hooks = {
    ...Object.fromEntries(Object.keys(claudeCodeHost.events).map((event) => [event, [{ hooks: [earlier] }]])),
    PreToolUse: [{ matcher: 'Bash', hooks: [earlier] }],
    PostToolUse: [{ hooks: [earlier, { command: 'mine' }] }],
  }
  const text = JSON.stringify({ hooks })
  const upgraded = editor.add(text, {})
  const withMode = (mode) => ({ ...earlier, command: hookCommands({ host: 'claude-code', mode })[0] })
  expect(JSON.parse(upgraded).hooks).toEqual({
    ...hooks,
    PreToolUse: [{ matcher: 'Bash', hooks: [withMode('check')] }],
    PostToolUse: [{ hooks: [{ ...withMode('background'), async: true }, { command: 'mine' }] }],
    PostToolBatch: [{ hooks: [withMode('rejected')] }],
  })
  expect([text, upgraded].map((each) => editor.inspect(each).isOutdated)).toEqual([true, false])
})

it('quotes a Windows path, and refuses what a shell would act on or a password', () => {
  const commandFor = (store: string) => hookCommands({ host: 'codex', store }, 'win32')[0]
  expect(commandFor('C:\\My Files\\m.db')).toMatch(/ hook codex --store "C:\/My Files\/m.db"$/)
  expect(() => commandFor('C:\\$x\\m.db')).toThrow(/cannot/)
  expect(() => commandFor('postgres://me:secret@db/m')).toThrow(/password/)
})
