// How each real host is run offline: its own settings, environment and command line.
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
    command: (prompt) => ['claude', '-p', prompt, '--allowedTools', 'Bash'],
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
${off(['apps', 'plugins', 'remote_plugin', 'daemon_auto_start', 'daemon_updates', 'in_app_updates', 'api_key_model_discovery'])}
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
  },
}
