// Seeded Claude Code logs. The kinds of line, their sizes and the rate of prompts follow three public sessions whose
// strings were cut at 1,500 characters; the mix of tools, the failures and a session's length follow 28,137 public
// calls. Uncut logs hold fewer calls a megabyte, so these are on the hard side for `learn`.
import { appendFileSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { seeded } from './support.mjs'

/** Lines of each kind for one call. */
const PER_CALL = { text: 0.96, thinking: 0.71, progress: 0.97, prompt: 0.3 }
/** Each tool's share of the calls, and how often it fails. */
const TOOLS = [
  ['Read', 0.29, 0.024],
  ['Bash', 0.29, 0.079],
  ['Edit', 0.18, 0.049],
  ['Grep', 0.15, 0.02],
  ['TodoWrite', 0.07, 0.005],
  ['Write', 0.02, 0.03],
]
const CALLS_PER_SESSION = 83
const PROJECTS = 5
const FILES_PER_PROJECT = 400
const LONGEST = 1500
/** Of the prompts: those with pasted output, and those that lay down a rule. */
const PROMPTS = { pasting: 0.3, teaching: 0.05 }

const NOUNS =
  `account archive branch buffer cache checkpoint client column config cursor driver entry export filter handler
  header import index invoice ledger loader manifest migration order parser plugin queue record release report request
  router schema session setting snapshot strategy stream summary table token trailer upload worker`.split(/\s+/)
const VERBS = 'add build check load merge move parse read rename resolve save send split update validate'.split(' ')
const REFUSAL =
  "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a file edit, the new_string was NOT written to the file). STOP what you are doing and wait for the user to tell you how to proceed."

/**
 * Appends sessions of about `bytes` in all under `folder`: one file each, or all to one. They are of several projects,
 * unless `cwd` names one. Returns what it wrote.
 */
export function writeLogs(folder, bytes, { seed = 1, oneFile = false, callsPerSession = CALLS_PER_SESSION, cwd } = {}) {
  const dice = diceFrom(seed)
  const written = { bytes: 0, calls: 0, sessions: 0 }
  const clock = { now: Date.UTC(2026, 0, 1) }
  mkdirSync(folder, { recursive: true })
  while (written.bytes < bytes) {
    const calls = 1 + dice.below(2 * callsPerSession - 1)
    const { id, lines } = session(dice, clock, calls, cwd)
    const text = lines.map((line) => `${JSON.stringify(line)}\n`).join('')
    appendFileSync(join(folder, `${oneFile ? 'all' : id}.jsonl`), text)
    written.bytes += Buffer.byteLength(text)
    written.calls += calls
    written.sessions++
  }
  return written
}

function diceFrom(seed) {
  const next = seeded(seed)
  const below = (limit) => Math.floor(next() * limit)
  const hex = () => (below(2 ** 28) + 2 ** 28).toString(16)
  return {
    next,
    below,
    chance: (share) => next() < share,
    pick: (list) => list[below(list.length)],
    token: () => hex() + hex() + hex(),
    uuid: () => `${hex()}-${hex().slice(4)}-4${hex().slice(5)}-8${hex().slice(5)}-${hex()}${hex().slice(4)}`,
    /** Lengths are spread evenly on a logarithmic scale. */
    size: (least, most) => Math.min(LONGEST, Math.round(least * (most / least) ** next())),
  }
}

function writer(dice, cwd) {
  const noun = () => dice.pick(NOUNS)
  const verb = () => dice.pick(VERBS)
  const name = () => `${verb()}_${noun()}`
  const fill = (chars, piece, gap) => {
    let text = piece(1)
    for (let count = 2; text.length < chars; count++) text += gap + piece(count)
    return text.slice(0, LONGEST)
  }
  const file = () => {
    const number = dice.below(FILES_PER_PROJECT)
    return `src/${NOUNS[number % 20]}/${NOUNS[20 + Math.floor(number / 20)]}.ts`
  }
  const statement = () =>
    dice.pick([
      () => `export function ${name()}(${noun()}: string): Promise<void> {`,
      () => `  const ${noun()} = await ${name()}(${noun()}, { limit: ${dice.below(100)} })`,
      () => `  if (!${noun()}) throw new Error("cannot ${verb()} the ${noun()}")`,
      () => `  // We ${verb()} the ${noun()} before the ${noun()}.`,
      () => '}',
    ])()
  const remark = () =>
    dice.pick([
      () => `Let me ${verb()} the ${noun()} in \`${file()}\`.`,
      () => `The ${noun()} is read before the ${noun()}, so the test sees a stale ${noun()}.`,
      () => `Now I'll ${verb()} \`${name()}\` and run the tests again.`,
    ])()
  const request = () =>
    dice.pick([
      () => `can you ${verb()} the ${noun()} so that it also covers the ${noun()}?`,
      () => `the issue is that this only works if the ${noun()} has a ${noun()}.`,
      () => `hmm, looking at ${file()}: why do we ${verb()} the ${noun()} twice?`,
      () => `Please ${verb()} the ${noun()} for the ${noun()}, then show me the diff.`,
    ])()
  const rule = () =>
    dice.pick([
      () => `Never ${verb()} the ${noun()} ${noun()} by hand, because it breaks the ${noun()}.`,
      () => `From now on, always ${verb()} the ${noun()} before you ${verb()} the ${noun()}.`,
      () => `We use ${name()} for every ${noun()} in this repo.`,
    ])()
  const printed = (chars) => fill(chars, () => `${file()}:${dice.below(400)}: ${statement().trim()}`, '\n')
  const command = () =>
    dice.pick([
      () => `npm test -- ${file()} 2>&1 | tail -${10 + dice.below(40)}`,
      () => `git diff main...HEAD -- ${file()}`,
      () => `git add ${file()} && git commit -m "${verb()} the ${noun()} ${noun()}"`,
      () => `cd ${cwd} && npx tsc --noEmit -p src/${noun()} 2>&1`,
      () => `gh pr view ${dice.below(900)} --json title,state`,
      () => `grep -rn "${name()}" src/${noun()} | head -20`,
      () => dice.pick(['git status && git log --oneline -5', 'npm run lint 2>&1']),
    ])()
  return {
    name,
    command,
    printed,
    path: () => `${cwd}/${file()}`,
    code: (chars) => fill(chars, statement, '\n'),
    listing: (chars) => fill(chars, (line) => `${String(line).padStart(6)}→${statement()}`, '\n'),
    prose: (chars) => fill(chars, remark, ' '),
    prompt: () =>
      fill(dice.size(10, 200), request, ' ') +
      (dice.chance(PROMPTS.teaching) ? ` ${rule()}` : '') +
      (dice.chance(PROMPTS.pasting) ? `\n${printed(dice.size(150, 2500))}` : ''),
  }
}

/** A call's input, what the model is shown, and the host's own copy of the result. */
function exchange(tool, dice, write) {
  const file_path = write.path()
  if (tool === 'Read') {
    const content = write.listing(dice.size(500, 20_000))
    return [{ file_path }, content, { type: 'text', file: { filePath: file_path, content, startLine: 1 } }]
  }
  if (tool === 'Bash') {
    const stdout = write.printed(dice.size(10, 3000))
    return [{ command: write.command(), description: write.prose(1) }, stdout, { stdout, interrupted: false }]
  }
  if (tool === 'Grep') {
    const content = write.printed(dice.size(20, 2000))
    return [{ pattern: write.name(), path: file_path, output_mode: 'content' }, content, { mode: 'content', content }]
  }
  if (tool === 'TodoWrite') {
    const todos = Array.from({ length: 2 + dice.below(8) }, () => ({ content: write.prose(1), status: 'pending' }))
    return [{ todos }, 'Todos have been modified successfully.', { oldTodos: todos, newTodos: todos }]
  }
  const [before, after] = [write.code(dice.size(60, 1000)), write.code(dice.size(100, 1500))]
  const structuredPatch = [{ oldStart: 1, lines: `${before}\n${after}`.split('\n') }]
  const own = { filePath: file_path, before, after, originalFile: write.code(LONGEST), structuredPatch }
  const input = tool === 'Edit' ? { file_path, old_string: before, new_string: after } : { file_path, content: after }
  return [input, `The file ${file_path} has been updated successfully.`, own]
}

function failure(tool, input, dice, write) {
  if (dice.chance(0.3)) return REFUSAL
  if (tool === 'Edit') return '<tool_use_error>File has not been read yet. Read it first.</tool_use_error>'
  if (tool !== 'Bash') return '<tool_use_error>File does not exist.</tool_use_error>'
  if (dice.chance(0.85)) return `Exit code 1\n${write.printed(dice.size(200, 1500))}\n2 tests failed`
  const program = write.name()
  input.command = `${program} --check`
  return `Exit code 127\nbash: ${program}: command not found`
}

function session(dice, clock, calls, folder) {
  const sessionId = dice.uuid()
  const cwd = folder ?? `/srv/hardwon-bench/work/project-${dice.below(PROJECTS)}`
  const write = writer(dice, cwd)
  const envelope = { isSidechain: false, userType: 'external', cwd, sessionId, version: '2.1.45' }
  Object.assign(envelope, { gitBranch: `feature/${write.name()}`, slug: `${write.name()}-${write.name()}` })
  const lines = []
  const add = (type, fields) => {
    clock.now += dice.below(4000)
    const timestamp = new Date(clock.now).toISOString()
    lines.push({ parentUuid: lines.at(-1)?.uuid ?? null, ...envelope, type, ...fields, uuid: dice.uuid(), timestamp })
  }
  const reply = (block) => add('assistant', { message: message(block, dice), requestId: `req_${dice.token()}` })
  const toolOf = (roll) => TOOLS.find((_, at) => roll < TOOLS.slice(0, at + 1).reduce((sum, [, n]) => sum + n, 0))

  for (let made = 0; made < calls; made++) {
    if (made === 0 || dice.chance(PER_CALL.prompt)) {
      add('system', { subtype: 'stop_hook_summary', hookCount: 1, hookErrors: [], toolUseID: dice.uuid() })
      const backup = { backupFileName: dice.token(), version: 2, backupTime: lines.at(-1).timestamp }
      const snapshot = { messageId: dice.uuid(), trackedFileBackups: { [write.path()]: backup } }
      lines.push({ type: 'file-history-snapshot', messageId: snapshot.messageId, snapshot, isSnapshotUpdate: false })
      add('user', { message: { role: 'user', content: write.prompt() }, permissionMode: 'default' })
    }
    if (dice.chance(PER_CALL.thinking))
      reply({ type: 'thinking', thinking: write.prose(dice.size(25, 2500)), signature: '' })
    if (dice.chance(PER_CALL.text)) reply({ type: 'text', text: write.prose(dice.size(5, 1000)) })
    const [name, , failing] = toolOf(dice.next()) ?? TOOLS[0]
    const [input, output, own] = exchange(name, dice, write)
    const error = dice.chance(failing) ? failure(name, input, dice, write) : undefined
    const id = `toolu_${dice.token()}`
    reply({ type: 'tool_use', id, name, input, caller: { type: 'direct' } })
    if (dice.chance(PER_CALL.progress)) {
      const data = { type: 'hook_progress', hookEvent: 'PostToolUse', hookName: `PostToolUse:${name}` }
      add('progress', { data: { ...data, command: 'callback' }, parentToolUseID: id, toolUseID: id })
    }
    const result = { tool_use_id: id, type: 'tool_result', content: error ?? output, is_error: error !== undefined }
    add('user', {
      message: { role: 'user', content: [result] },
      toolUseResult: error ? `Error: ${error}` : own,
      sourceToolAssistantUUID: dice.uuid(),
    })
  }
  return { id: sessionId, lines }
}

function message(block, dice) {
  const created = dice.below(2000)
  const usage = {
    input_tokens: dice.below(10),
    cache_creation_input_tokens: created,
    cache_read_input_tokens: dice.below(100_000),
    cache_creation: { ephemeral_5m_input_tokens: 0, ephemeral_1h_input_tokens: created },
    output_tokens: dice.below(500),
    service_tier: 'standard',
    inference_geo: 'not_available',
  }
  const header = { model: 'claude-opus-4-6', id: `msg_${dice.token()}`, type: 'message', role: 'assistant' }
  return { ...header, content: [block], stop_reason: null, stop_sequence: null, usage }
}
