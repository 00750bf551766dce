// Makes the plugin for Claude Code and Codex, and the extension for Gemini CLI, from a build. No host compiles or installs
// anything for these, so each carries the whole command line. Gemini CLI reads the same hooks file in its own way, and
// so has its own folder.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { buildStandalone } from './standalone.mjs'

const ROOT = fileURLToPath(new URL('..', import.meta.url))
const { name, version, description, license } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
const BIN = 'dist/cli/bin.cjs'
/** Each host replaces these by its copy of the folder. */
const [PLUGIN_ROOT, EXTENSION_ROOT] = ['CLAUDE_PLUGIN_ROOT', 'extensionPath'].map((variable) => `\${${variable}}`)

/** Codex does not tell a server where its plugin is, short of starting it there, and the server needs the project's folder. */
const CODEX_SERVER = {
  command: 'sh',
  args: ['-c', `set -- "\${CODEX_HOME:-$HOME/.codex}"/plugins/cache/*/${name}/${version}; exec node "$1/${BIN}" mcp`],
  env_vars: ['CODEX_HOME', 'XDG_DATA_HOME', 'HARDWON_STORE', 'HARDWON_TOKEN'],
}

export async function buildPlugins(dist, outdir) {
  const load = (file) => import(pathToFileURL(resolve(dist, 'integrations', file)))
  const { hostNamed } = await load('hosts/index.js')
  const { shellLauncher } = await load('hosts/setup/launchers.js')
  const { SKILL_NAME, skillText } = await load('skill/text.js')

  const hooksFor = (host, root) => {
    const { events, setup } = hostNamed(host)
    const entryFor = (event) => {
      const mode = setup.content.modes?.[event]
      const command = `sh "${root}/launch" hook ${host}${mode ? ` --${mode}` : ''} --plugin 2>/dev/null || echo '{}'`
      return [event, [setup.content.entry(command, event)]]
    }
    return { hooks: Object.fromEntries(Object.keys(events).map(entryFor)) }
  }
  const serverIn = (root) => ({ hardwon: { command: 'node', args: [`${root}/${BIN}`, 'mcp'] } })
  const about = { name, version, description }
  const common = {
    launch: shellLauncher([
      '# Starts the Hardwon in this folder. Nothing is written here, or Codex would stop trusting the plugin.',
      'node=node',
      `bin=\${0%/*}/${BIN}`,
      `state=\${CLAUDE_PLUGIN_DATA:-\${0%/*}}`,
      '[ -d "$state" ] || mkdir -p "$state"',
    ]),
    [`skills/${SKILL_NAME}/SKILL.md`]: skillText().replace(
      /^If `hardwon` is not found.*/m,
      'If `hardwon` is not found, use `sh FOLDER/../../launch`, where FOLDER is the one that holds this file.',
    ),
  }
  const folders = {
    hardwon: {
      '.claude-plugin/plugin.json': {
        ...about,
        license,
        hooks: './hooks/claude-code.json',
        mcpServers: serverIn(PLUGIN_ROOT),
      },
      '.codex-plugin/plugin.json': {
        ...about,
        license,
        hooks: './hooks/codex.json',
        skills: './skills/',
        mcpServers: './codex-mcp.json',
      },
      'codex-mcp.json': { mcpServers: { hardwon: CODEX_SERVER } },
      'hooks/claude-code.json': hooksFor('claude-code', PLUGIN_ROOT),
      'hooks/codex.json': hooksFor('codex', PLUGIN_ROOT),
    },
    gemini: {
      'gemini-extension.json': { ...about, mcpServers: serverIn(EXTENSION_ROOT) },
      'hooks/hooks.json': hooksFor('gemini', EXTENSION_ROOT),
    },
  }

  rmSync(outdir, { recursive: true, force: true })
  const catalogue = { name, owner: { name: 'Hardwon' }, plugins: [{ name, description, source: './hardwon' }] }
  writeFiles(outdir, { '.claude-plugin/marketplace.json': catalogue })
  await buildStandalone(dist, join(outdir, 'hardwon'))
  cpSync(join(outdir, 'hardwon'), join(outdir, 'gemini'), { recursive: true })
  for (const [folder, files] of Object.entries(folders)) writeFiles(join(outdir, folder), { ...common, ...files })
}

function writeFiles(folder, files) {
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true })
    writeFileSync(join(folder, file), typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`)
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildPlugins('dist', 'plugins')
