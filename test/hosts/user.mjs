// A person with an empty home and one real host, which talks to the scripted model.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { appendFileSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { HOSTS } from './hosts.mjs'

export function writeFiles(folder, files) {
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true })
    writeFileSync(join(folder, file), content, { mode: 0o700 })
  }
}

/** `copy` is the folder of the package under test. */
export function hostUser({ name, home, copy, model }) {
  const host = HOSTS[name]
  const project = join(home, 'my project')
  mkdirSync(project, { recursive: true })
  writeFiles(home, {
    ...host.files(model.url, project),
    '.profile': 'PATH="$HOME/bin:$PATH"\n',
    '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n',
  })
  const bin = join(copy, 'dist/cli/bin.cjs')
  const temporary = mkdtempSync(join(tmpdir(), 'host-'))
  const env = {
    HOME: home,
    TMPDIR: temporary,
    CLAUDE_CODE_TMPDIR: temporary,
    PATH: `${join(home, 'bin')}:${process.env.PATH}`,
    ...host.env(model.url),
  }
  const run = ([program, ...args], cwd = project) =>
    new Promise((resolve) => {
      const child = execFile(program, args, { cwd, env, timeout: 300_000 }, (error, stdout, stderr) =>
        resolve({ error, stdout, stderr }),
      )
      child.stdin.end()
    })
  return {
    home,
    project,
    env,
    run,
    async hardwon(...args) {
      const { stdout, stderr } = await run([process.execPath, bin, '--json', ...args])
      assert.ok(stdout, stderr)
      return JSON.parse(stdout)
    },
    /** Runs the host once, and returns its requests to the model: one for each step, and one for the last reply. */
    async session(prompt, steps, command = host.command) {
      const requests = model.play(steps)
      const { error, stderr } = await run(command(prompt, project))
      assert.equal(error, null, stderr)
      assert.equal(requests.length, steps.length + 1)
      return requests
    },
    /** The bodies of the store's events. */
    async events() {
      const { stdout } = await run([process.execPath, bin, 'export'])
      return stdout
        .trim()
        .split('\n')
        .flatMap((line) => JSON.parse(line).body ?? [])
    },
    /** What a person does under /hooks. */
    async trustInCodex() {
      const { listHooks } = await import(pathToFileURL(join(copy, 'dist/integrations/hosts/codex/trust.js')))
      const hooks = await listHooks({ project, env })
      for (const { key, currentHash } of hooks.filter(({ trustStatus }) => trustStatus !== 'trusted')) {
        // A plugin's hook has a second hash, of the plugin's files.
        const [own, files] = currentHash.split('/')
        const trust = `trusted_hash = "${own}"\n${files ? `trusted_content_hash = "${files}"\n` : ''}`
        appendFileSync(join(home, '.codex/config.toml'), `[hooks.state.${JSON.stringify(key)}]\n${trust}`)
      }
    },
  }
}
