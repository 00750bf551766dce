// How each real host is run offline: its own settings, environment and command line.
import { join } from 'node:path'

const off = (names) => names.map((name) => `${name} = false`).join('\n')

export const HOSTS = {
  'claude-code': {
    package: '@anthropic-ai/claude-code',
    settings: '.claude/settings.json',
    files: () => ({ '.claude/settings.json': '{\n  "permissions": { "allow": ["Bash"] }\n}\n' }),
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'scripted',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    }),
    command: (prompt) => ['claude', '-p', prompt, '--allowedTools', 'Bash,mcp__plugin_hardwon_hardwon'],
    plugin: {
      install: (folder) => [
        ['claude', 'plugin', 'marketplace', 'add', folder],
        ['claude', 'plugin', 'install', 'hardwon@hardwon'],
      ],
      mcpCall: (tool, input) => ({ name: `mcp__plugin_hardwon_hardwon__${tool}`, input }),
    },
  },
  codex: {
    package: '@openai/codex',
    settings: '.codex/hooks.json',
    files: (url) => ({
      '.codex/hooks.json': '{ "hooks": {} }\n',
      '.codex/config.toml': `model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
[analytics]
enabled = false
[feedback]
enabled = false
[otel]
exporter = "none"
metrics_exporter = "none"
trace_exporter = "none"
[features]
${off(['apps', 'remote_plugin', 'daemon_auto_start', 'daemon_updates', 'in_app_updates', 'api_key_model_discovery'])}
`,
    }),
    env: () => ({ SCRIPTED_KEY: 'scripted' }),
    // Codex's sandbox keeps `.git` read-only unless it is named.
    command: (prompt, project) => [
      'codex',
      'exec',
      '-s',
      'workspace-write',
      '--add-dir',
      `${project}/.git`,
      '--trust',
      prompt,
    ],
    plugin: {
      install: (folder) => [
        ['codex', 'plugin', 'marketplace', 'add', folder],
        ['codex', 'plugin', 'add', 'hardwon@hardwon'],
      ],
      mcpCall: (name, input) => ({ namespace: 'mcp__hardwon', name, input }),
    },
  },
  gemini: {
    package: '@google/gemini-cli',
    settings: '.gemini/settings.json',
    files: () => ({
      '.gemini/settings.json': `{
  // A comment, which has to survive.
  "security": { "auth": { "selectedType": "gemini-api-key" } },
  "privacy": { "usageStatisticsEnabled": false },
  "telemetry": { "enabled": false },
  "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false }
}
`,
    }),
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'scripted', GEMINI_CLI_TRUST_WORKSPACE: 'true' }),
    command: (prompt) => ['gemini', '-p', prompt, '-m', 'gemini-2.5-pro', '--approval-mode', 'yolo'],
    plugin: {
      install: (folder) => [['gemini', 'extensions', 'install', join(folder, 'gemini'), '--consent']],
      mcpCall: (tool, input) => ({ name: `mcp_hardwon_${tool}`, input }),
    },
  },
  copilot: {
    package: '@github/copilot',
    settings: '.copilot/hooks/hardwon.json',
    files: (_url, project) => ({ '.copilot/config.json': JSON.stringify({ trustedFolders: [project] }) }),
    env: (url) => ({ COPILOT_OFFLINE: 'true', COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_MODEL: 'scripted' }),
    command: (prompt) => ['copilot', '-p', prompt, '--allow-all-tools'],
  },
  opencode: {
    package: 'opencode-ai',
    settings: '.config/opencode/plugins/hardwon.js',
    files: (url) => ({
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'scripted/scripted',
        provider: {
          scripted: { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${url}/v1` }, models: { scripted: {} } },
        },
      }),
    }),
    env: () => ({ OPENCODE_DISABLE_MODELS_FETCH: '1', OPENCODE_DISABLE_AUTOUPDATE: '1', npm_config_offline: 'true' }),
    command: (prompt) => ['opencode', 'run', ...prompt.split(' ')],
    // `opencode run` exits before a turn can be made to go on.
    staying: (prompt) => ['node', join(import.meta.dirname, 'opencode-server.mjs'), prompt],
  },
  pi: {
    package: '@earendil-works/pi-coding-agent',
    settings: '.pi/agent/extensions/hardwon.js',
    files: (url) => ({
      '.pi/agent/models.json': JSON.stringify({
        providers: {
          scripted: { baseUrl: `${url}/v1`, api: 'openai-completions', apiKey: 'none', models: [{ id: 'scripted' }] },
        },
      }),
    }),
    env: () => ({ PI_OFFLINE: '1' }),
    command: (prompt) => ['pi', '-p', '--provider', 'scripted', '--model', 'scripted', prompt],
  },
}
