import { execFile } from 'node:child_process'
import { cpSync, writeFileSync } from 'node:fs'
import { promisify } from 'node:util'
import ts from 'typescript'
import { expect, it } from 'vitest'
import { built, cliUser } from '../../../test/support/cli.js'

const node = (args, env = {}) => promisify(execFile)(process.execPath, args, { env })

it.each(['vercel-ai', 'openai-agents', 'langchain'])('the %s example runs with no key', async (name) => {
  for (const file of [name, 'scripted-task']) cpSync(`examples/${file}.mjs`, built(`../examples/${file}.mjs`))
  const [opening, first, second] = (await node([built(`../examples/${name}.mjs`)])).stdout.split(/Run \d/)
  expect(opening).toContain('scripted')
  expect(first).not.toContain('Hardwon')
  expect(second).toMatch(/Hardwon held this call: table `singers` .* `singer` worked instead.*soprano/s)
})

it("uses the user's store when given no memory, and lets the process end", async () => {
  const user = cliUser()
  const script = built('../default-store.mjs')
  writeFileSync(
    script,
    `import { withHardwon } from 'hardwon/ai'
     const { sql } = withHardwon({ sql: { execute: async () => ({ error: 'no such table: singers' }) } })
     await sql.execute({ sql: 'SELECT 1 FROM singers' }, { toolCallId: '1', messages: [] })`,
  )
  await node([script], { HOME: user.home })
  expect(await user.json(['rules'])).toMatchObject([{ claim: 'table `singers` does not exist' }])

  const { stderr } = await node([script], { HOME: user.home, HARDWON_STORE: user.home })
  expect(stderr).toContain('Calls run unguarded')
})

// One program serves both files, and only they are checked, since `npm run typecheck` covers the sources.
it("keeps every framework's tool types, and refuses an operation that disagrees with its method", () => {
  const flags = '--strict --skipLibCheck --module nodenext --target es2023 --types node'.split(' ')
  const files = ['test/types/wrappers.ts', 'test/types/operations.ts']
  const program = ts.createProgram(files, ts.parseCommandLine(flags).options)
  for (const file of files) {
    const source = program.getSourceFile(file)
    expect(source, file).toBeDefined()
    expect(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program, source), ts.createCompilerHost({}))).toBe('')
  }
})
