// A steady stream of calls that keeps every learner busy. The same index always gives the same call.

const START = Date.UTC(2025, 0, 1)

/** @param {number} index */
export function callAt(index) {
  const name = `tool${Math.floor(index / 5) % 23}`
  const [command, output, ok] = [
    [`${name} build`, `bash: ${name}: command not found`, false],
    [`${name}3 build`, 'built', true],
    [`cat src/file${index % 40}.ts`, `line ${index} `.repeat(60), true],
    ['npm test', `${'a long log\n'.repeat(index % 50 === 3 ? 400 : 20)}Tests: 1 failed`, false],
    [`echo ${index}`, 'ü'.repeat(index % 50 === 4 ? 1000 : 9), true],
  ][index % 5]
  const at = new Date(START + index * 60_000).toISOString()
  const call = {
    tool: 'Bash',
    input: { command },
    session: `s${Math.floor(index / 50)}`,
    id: `c${index}`,
    cwd: '/app',
    at,
  }
  return { call, result: { ok, output } }
}

/** The calls as a log, with a lesson now and then. */
export function logOf(count) {
  const lines = Array.from({ length: count }, (_, index) => {
    const { call, result } = callAt(index)
    const line = (type, content) =>
      `${JSON.stringify({ type, sessionId: call.session, cwd: call.cwd, timestamp: call.at, message: { role: type, content } })}\n`
    const lesson = `Never run \`wipe${index} --all\`, because it deletes the backups of region ${index}.`
    return [
      index % 100 === 0 ? line('user', lesson) : '',
      line('assistant', [{ type: 'tool_use', id: call.id, name: call.tool, input: call.input }]),
      line('user', [{ type: 'tool_result', tool_use_id: call.id, content: result.output, is_error: !result.ok }]),
    ].join('')
  })
  return lines.join('')
}
